/* The tests of one of ctest's test steps, with their numbers. drivers/ctest/ makes it, for each of
 * the reports in this folder. */
#pragma once

#include "model/ctest_options.h"
#include "model/repeat.h"
#include "model/test.h"

struct ctest_plan {
    const struct ctest_options *options;
    const char *folder; /**< The build folder; absolute. */
    bool is_memcheck;
    test_list tests;       /**< The selected ones, by position. */
    const size_t *numbers; /**< By index in the catalog. */
    size_t total;          /**< How many tests have a number, selected or not. */
    struct repeat repeat;
    bool stops_on_failure;
};

static inline size_t ctest_plan_number(const struct ctest_plan *plan, size_t position) {
    return plan->numbers[plan->tests.items[position]->index];
}
