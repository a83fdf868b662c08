/* Runs the programs of one attempt, one at a time: starts each, enforces the limits, measures it
 * and calls the judge. attempt.c has one for each attempt. */
#pragma once

#include "measure/gpu/session.h"
#include "model/judge.h"
#include "process/keeper/batch.h"
#include "process/keeper/launch.h"
#include "process/keeper/sampler.h"
#include "process/keeper/watch.h"

struct supervisor {
    struct watch *watch;
    struct arena *arena;
    const struct job *job;
    struct capture capture;
    struct sampler sampler;
    struct gpu_session *session; /**< If set, it knows how the current program really ended. */
    struct batch_watch *batch;   /**< If set, the clock starts again with each case. */
    struct usage total;          /**< Of the programs that have ended. */
    size_t programs;             /**< How many were started. */
    struct ranks_tally tally;
    double limit;
    double deadline;
    double started; /**< Of the current program. */

    /* The search for patterns that restart the clock. */
    bool awaits_restart;
    uint64_t searched;
    double next_search;
    const struct pattern *runaway;
};

/** Starts the job's clock. The supervisor must stay where it is. */
void supervisor_init(struct supervisor *supervisor, struct watch *watch, struct arena *arena,
                     const struct job *job);

/** Runs the step's program once. Tells `result` how it ended, and `usage` what it cost. */
struct verdict supervisor_run(struct supervisor *supervisor, const struct step *step,
                              const struct launch *launch, struct result *result,
                              struct usage *usage);

void supervisor_destroy(struct supervisor *supervisor);

/** The verdict on a test for which tare could not write, with the errno `code`. A full disk is no
 *  fault of the test. */
struct verdict supervisor_blame(struct arena *arena, int code, const char *message);
