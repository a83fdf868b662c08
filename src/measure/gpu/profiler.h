/* The vendors' profilers: how each is run, and which one to take. For session.c and `tare
 * doctor`. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/** In the words below, "@" at the start stands for the folder that is to hold the files. */
struct profiler {
    const char *name;
    const char *device;         /**< A file that its vendor's driver makes. */
    const char *words[16];      /**< Between its name and the program; ended by NULL. */
    const char *tables[3];      /**< The endings of the files to read. */
    const char *report;         /**< The ending of files that must first be turned into those. */
    const char *conversion[10]; /**< The words in front of such a file. */
    const char *quieting; /**< NAME=VALUE that silences its library inside the program; or NULL. */
    bool sees_opencl;
    bool has_one_file;    /**< So it cannot profile several ranks. */
    bool doubles_percent; /**< In a path, "%%" is a percent sign. */
};

struct profiler_choice {
    const struct profiler *profiler; /**< NULL for the probes alone. */
    const char *program;
    const char *opencl_probe; /**< The paths of the probes to load; or NULL. */
    const char *cuda_probe;
};

/** `wish` is one of GPU_PROFILERS, or NULL for "auto". */
bool profiler_choose(struct arena *arena, const char *wish, struct profiler_choice *choice,
                     struct error *err);

/** What the choice is, for people: "nsys and the OpenCL probe". */
const char *profiler_describe(struct arena *arena, const struct profiler_choice *choice);

/** The profiler's program, and then `words` with the folder filled in. */
string_list profiler_command(struct arena *arena, const struct profiler_choice *choice,
                             const char *const *words, const char *folder);
