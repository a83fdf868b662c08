/* tare's side of the libraries in probes/: where they are, and what they leave. session.c times a
 * program with them, and `tare doctor` looks for them. */
#pragma once

#include "base/error.h"
#include "model/gpu.h"

#define PROBE_OPENCL "libtare-opencl.so"
#define PROBE_CUDA "libtare-cuda.so"
#define PROBE_EXIT_RECORDER "tare-exit-recorder"

/** The path of one of the above, or NULL if this tare lacks it. */
const char *probes_find(struct arena *arena, const char *name);

/** In a tool's words, it stands for a name that no other rank has. */
extern const char PROBES_TAG[];

/** The words that run a program under `tool`, with the exit recorder on both sides of it. Its files
 *  go to `folder`, and it fills in PROBES_TAG. */
bool probes_enclose(struct arena *arena, const char *folder, string_list tool, string_list *words,
                    struct error *err);

/** `path` as NVIDIA's tools and valgrind take it, for which a percent sign starts a macro. */
const char *probes_quote_percent(struct arena *arena, const char *path);

/** The variable that tells probes to write to `folder`. */
const char *probes_variable(struct arena *arena, const char *folder);

bool probes_is_journal(const char *path);

/** Adds what one process left. Fails if it had a problem, or if records are missing. */
bool probes_read(const char *path, struct gpu_tally *tally, struct error *err);
