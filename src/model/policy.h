/* How the user wants the tests to be run. It is part of the request, and the engine follows it. */
#pragma once

#include "base/list.h"
#include "model/repeat.h"
#include "model/value.h"

enum {
    POLICY_MOST_JOBS = 65536
};

enum batching {
    BATCHING_UNCHOSEN, /**< Only the tests whose suites ask for it. */
    BATCHING_ON,
    BATCHING_OFF,
};

struct policy {
    unsigned jobs;
    double timeout; /**< For tests that set none; negative leaves it to their suites. */
    double timeout_scale;
    struct repeat repeat;
    bool stop_on_failure;
    bool fail_on_flaky;
    string_list wrapper; /**< For all tests but fixtures. */
    string_list debugger;
    const char *profiler;  /**< One of GPU_PROFILERS; or NULL. */
    bool times_gpu;        /**< Of all tests but fixtures, as in `struct job`. */
    value_patterns values; /**< For every step, above its own. */
    enum batching batching;
    double batch_check; /**< The percentage of batched passes to run alone; negative if unchosen. */
    uint64_t max_output;
    bool keep_output;
    bool shows_output;  /**< A test's output file is written as the output comes. */
    bool keeps_order;   /**< A test that is not started gets its result in its turn, not at once. */
    unsigned most_load; /**< No test starts that would take the machine's load above this; or 0. */
    double stop_at;     /**< The time of clock_now() at which all tests end; or 0. */
    double slow_after;  /**< When a test gets a note for being slow; 0 is never. */
};
