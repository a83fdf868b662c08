/* Times the GPU work of one run of one program. It starts no process: it says what to start. A
 * keeper calls it.
 *
 * Each session has a new, empty folder, so no file of an earlier run can be read. */
#pragma once

#include "measure/gpu/profiler.h"
#include "model/gpu.h"

struct gpu_request {
    const char *profiler; /**< One of GPU_PROFILERS; or NULL. */
    const char *parent;   /**< Where the folder is made; absolute. */
    string_list command;
    char *const *environment; /**< The program's, as execve() takes it. */
    bool has_ranks;           /**< A launcher starts it, perhaps on other machines. */
};

struct gpu_session {
    struct arena *arena;
    struct profiler_choice choice;
    const char *folder;
    bool has_ranks;
    string_list command;     /**< What to start instead. */
    string_list environment; /**< NAME=VALUE to add. */
    const char *failure;     /**< Of the profiler, once gpu_session_status() has seen it. */
    bool cannot_start;       /**< That failure is the program's, which could not be executed. */
};

/** Close the session even if this fails. */
bool gpu_session_open(struct gpu_session *session, struct arena *arena,
                      const struct gpu_request *request, struct error *err);

/** How the program ended, as wait() gives it, given how the session's command did. */
int gpu_session_status(struct gpu_session *session, int status);

typedef LIST(string_list) gpu_commands;

/** What must then run, in the session's folder, before the times can be read. */
gpu_commands gpu_session_conversions(const struct gpu_session *session);

/** The profiler's CSV files. */
string_list gpu_session_tables(const struct gpu_session *session);

/** Fails if the profiler did, or if records are missing. With no GPU activity, `usage` is left as
 *  not measured. */
bool gpu_session_read(const struct gpu_session *session, struct gpu_usage *usage,
                      struct error *err);

/** The reason to give for no GPU activity. */
const char *gpu_session_saw_nothing(const struct gpu_session *session);

/** Removes the folder. */
void gpu_session_close(struct gpu_session *session);
