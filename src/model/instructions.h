/* The instructions that a test executed. A keeper counts them for `tare bench`. */
#pragma once

#include "base/list.h"

#include <stdint.h>

#define COUNTER_HARDWARE "hardware"
#define COUNTER_VALGRIND "valgrind"

/** What a function executed itself, with all that was inlined into it. */
struct function_count {
    const char *name;
    const char *file; /**< NULL without debug information. */
    unsigned line;    /**< The costliest in that file; 0 if it is not known. */
    uint64_t instructions;
};

typedef LIST(struct function_count) function_counts;

struct instruction_count {
    uint64_t total;            /**< 0 if there is no count. */
    uint64_t missed_processes; /**< They were killed, or outlived the test. */
    function_counts functions; /**< Only if they were asked for. */
};
