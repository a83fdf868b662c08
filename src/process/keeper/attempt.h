/* Takes a job through its steps and gathers its result. keeper.c calls it for each job. */
#pragma once

#include "process/keeper/watch.h"

/** The result lives in `arena`. Processes that outlive the job are left running, and their pipes
 *  open; `watch->has_children` tells. */
struct result attempt_run(struct watch *watch, struct arena *arena, const struct job *job);

/** Runs a helper's job between two programs of an attempt, or after them. Neither its output nor
 * its cost counts as the attempt's. */
struct result attempt_run_beside(struct watch *watch, struct arena *arena, const struct job *job);
