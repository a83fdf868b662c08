/* Runs a plan: gives an executor each job that the scheduler frees, and turns what comes back into
 * events. The drivers call it. */
#pragma once

#include "engine/attempts.h"
#include "engine/executor.h"
#include "model/change.h"
#include "model/event.h"
#include "model/instruments.h"
#include "model/repeat.h"
#include "process/pool/pool.h"

/** How the tests are to be run. */
struct policy {
    unsigned jobs;
    unsigned suggested_jobs; /**< If not 0, work out what this many jobs would have saved. */
    double timeout;          /**< For tests that set none; negative leaves it to their suites. */
    double timeout_scale;
    struct repeat repeat;
    bool stop_on_failure;
    string_list wrapper;         /**< For all tests but fixtures. */
    const struct test *debugged; /**< If set, this test runs on the terminal under `debugger`. */
    string_list debugger;
    struct instrument_choice instruments;
    const char *profiler; /**< One of GPU_PROFILERS; or NULL. */
    bool times_gpu;       /**< Of all tests but fixtures, as in `struct job`. */
    bool may_lack_gpu; /**< As in `struct job`. */
 uint64_t max_output;
    bool keep_output;
    double slow_after; /**< When a test gets a note for being slow; 0 is never. */
    /** A tare command line that, with -R, repeats a test that cannot run without others; or NULL.
     */
    const char *rerun;
    string_list rerun_project; /**< The words for the project file, which end that line. */
};

/** What is to be run, and by what. */
struct work {
 struct executor *executor; /**< Its nodes have `policy->jobs` slots in all. */
 struct attempts attempts;
    const struct graph *graph;
    struct precedence *precedence; /**< Of that graph; NULL if results need not tell of it. */
    const size_t *order;
    const size_t *places;        /**< By position: each test's position in the whole run. */
    struct test_past *pasts;     /**< By position. */
    const double *past_seconds;  /**< By position; negative where unknown. */
    double *seconds;             /**< The same, filled in for this run's tests. */
    /** Reads the resource file that a test has written. The list must outlive the run. */
    bool (*read_devices)(struct arena *arena, const char *path, device_list *devices,
                         struct error *err);
    struct arena *arena; /**< For that list. */
};

/** Emits the events between the start and the finish of the run, with one result for each
 *  test. The clock goes on from `stream->run.seconds`. `pool` is for the suites' hooks. */
void engine_run(struct pool *pool, const struct work *work, const struct policy *policy,
                struct stream *stream);
