/* Finds and starts the program of a step. This is the one place where tare does so. attempt.c
 * prepares a launch, and the supervisor starts it. */
#pragma once

#include "os/topology.h"
#include "process/job.h"
#include "process/keeper/ranks.h"

#include <sys/types.h>

/** A step, ready for the system. */
struct launch {
    const char *folder;
    /** The launcher, the wrapper, the instruments and the command. The first is a program's path.
     */
    string_list arguments;
    string_list described; /**< The same without the instruments. */
    char **environment;
    bool lacks_program;
    bool on_terminal;
    bool takes_foreground;
    pid_t group;         /**< One to join; or 0. */
    bool stays_in_group; /**< It gets no process group of its own. */
    struct affinity affinity;
    struct wrappers wrappers;
};

/** Checks what the step requires and finds its program: in its folder first, then in tare's own
 *  $PATH. On failure `launch` still describes the command. The job's instruments write to the
 * folder `logs`, and with NULL are left out. Everything lives in `arena`. */
bool launch_prepare(struct launch *launch, struct arena *arena, const struct job *job,
                    const struct step *step, const char *logs, struct error *err);

/** The cause of `err`, with which launch_prepare() or launch_start() has failed. */
struct cause launch_cause(const struct launch *launch, struct arena *arena, const struct step *step,
                          const struct error *err);

/** The step's own words at the end of the arguments, with the program's path. */
string_list launch_command(const struct launch *launch, const struct step *step);

/** A copy that has `command` in place of those, and `environment` on top of its own. */
struct launch launch_replace(const struct launch *launch, struct arena *arena,
                             const struct step *step, string_list command, string_list environment);

/** Starts it in a process group of its own, with its output on `out_fd` and `err_fd` unless it is
 *  on the terminal. Returns -1 and fills `err` if the program could not be executed. */
pid_t launch_start(const struct launch *launch, int out_fd, int err_fd, struct error *err);

/** A line for a shell that does the same. */
const char *launch_describe(const struct launch *launch, struct arena *arena, const struct job *job,
                            const struct step *step);

/** Where the step would find the program `name`, given these changes to its environment; or NULL.
 */
const char *launch_find_program(struct arena *arena, const struct step *step, string_list changes,
                                const char *name);
