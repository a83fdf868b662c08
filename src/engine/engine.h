/* Runs a plan: gives an executor each job that the scheduler frees, and turns what comes back into
 * events. The drivers call it. */
#pragma once

#include "engine/attempts.h"
#include "engine/executor.h"
#include "engine/late_findings.h"
#include "model/change.h"
#include "model/event.h"
#include "model/instruments.h"
#include "model/policy.h"
#include "os/jobserver.h"
#include "plan/batch_groups.h"
#include "process/pool/pool.h"

/** What is to be run, and by what. */
struct work {
    struct executor *executor; /**< Its nodes have `policy->jobs` slots in all. */
    struct attempts attempts;
    const struct graph *graph;
    struct precedence *precedence; /**< Of that graph; NULL if results need not tell of it. */
    const size_t *order;
    const size_t *places;       /**< By position: each test's position in the whole run. */
    struct test_past *pasts;    /**< By position. */
    const double *past_seconds; /**< By position; negative where unknown. */
    double *seconds;            /**< The same, filled in for this run's tests. */
    bool *has_value;            /**< By value of the policy; set once a result has had it. */
    /** If set, by position: the part of that which a test's framework says was not its case's. */
    double *startups;
    struct batch_plan *batches; /**< NULL if no test is to share a process. */
    const char *store;          /**< With that: where to note a program that is distrusted. */
    /** Reads the resource file that a test has written. The list must outlive the run. */
    bool (*read_devices)(struct arena *arena, const char *path, device_list *devices,
                         struct error *err);
    struct arena *arena; /**< For that list. */

    const struct test
        *debugged; /**< If set, it runs on the terminal under the policy's debugger. */
    struct jobserver *jobserver; /**< Of the make that started tare, if its jobs are shared. */
    struct instrument_choice instruments;
    bool may_lack_gpu;       /**< As in `struct job`. */
    unsigned suggested_jobs; /**< If not 0, work out what this many jobs would have saved. */
    /** A command line of tare that, with -R, repeats a test that cannot run alone; or NULL. */
    const char *rerun;
    string_list rerun_project; /**< The words for the project file, which end that line. */
    const char *rerun_folder;  /**< Where its relative paths start. */
    bool fails_flaky;
    /** If the request has a secret: gives text without it. */
    const char *(*hide_secrets)(struct arena *arena, const char *text);

    /* Only in a resumed run. */
    test_list whole_run; /**< Also the tests that are done, whose suites have yet to be closed. */
    late_tests late;     /**< What the earlier part left running. */
};

/** Emits the events between the start and the finish of the run, with one result for each
 *  test. The clock goes on from `stream->run.seconds`. `pool` is for the suites' hooks. */
void engine_run(struct pool *pool, const struct work *work, const struct policy *policy,
                struct stream *stream);
