/* CTestCostData.txt: the mean time of each test's passes, and the tests that failed last. ctest
 * orders its tests by it, and tare those that it has not yet timed itself. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/table.h"

struct ctest_cost {
    const char *name;
    unsigned runs;
    double seconds;
};

/** A zeroed one is empty. */
struct ctest_costs {
    struct arena arena;
    LIST(struct ctest_cost *) all;
    struct table by_name;
};

/** Adds the lines of such a file up to the first that is none of a test. */
void ctest_costs_parse(struct ctest_costs *costs, struct slice text);

/** The test's line, which is added if there is none. */
struct ctest_cost *ctest_costs_find(struct ctest_costs *costs, const char *name);

void ctest_costs_format(const struct ctest_costs *costs, string_list failed, struct buffer *out);

void ctest_costs_destroy(struct ctest_costs *costs);
