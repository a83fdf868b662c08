/* Runs a step's program under a GPU profiler or probe, and fails it if GPU time was needed and
 * not seen. attempt.c runs every program through it. */
#pragma once

#include "model/budget_judge.h"
#include "process/keeper/supervisor.h"

/** Of one attempt. Start with only the tally's arena set. */
struct gpu_timing {
    struct gpu_tally tally;
    const char *saw_nothing; /**< The reason for the last program that had no GPU activity. */
    size_t tables;           /**< How many of the profiler's files were kept. */
};

/** Like supervisor_run(), and fills in `cost->gpu` if the step or the job asks for it. */
struct verdict gpu_timing_run(struct gpu_timing *timing, struct supervisor *supervisor,
                              const struct step *step, const struct launch *launch,
                              struct result *result, struct step_cost *cost);

/** Gives `result` the sums of all runs, and releases the rest. */
void gpu_timing_finish(struct gpu_timing *timing, const struct job *job, struct result *result);
