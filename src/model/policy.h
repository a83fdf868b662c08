/* How the user wants the tests to be run. It is part of the request, and the engine follows it. */
#pragma once

#include "base/list.h"
#include "model/repeat.h"

struct policy {
    unsigned jobs;
    double timeout; /**< For tests that set none; negative leaves it to their suites. */
    double timeout_scale;
    struct repeat repeat;
    bool stop_on_failure;
    bool fail_on_flaky;
    string_list wrapper; /**< For all tests but fixtures. */
    string_list debugger;
    const char *profiler; /**< One of GPU_PROFILERS; or NULL. */
    bool times_gpu;       /**< Of all tests but fixtures, as in `struct job`. */
    uint64_t max_output;
    bool keep_output;
    double slow_after; /**< When a test gets a note for being slow; 0 is never. */
};
