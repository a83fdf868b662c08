/* The end of ctest's lines: the share that passed, the labels' times, and the tests that did not
 * run or failed. lines.c tells it of each result. */
#pragma once

#include "base/table.h"
#include "report/ctest/console.h"
#include "report/ctest/plan.h"
#include "report/ctest/verdict.h"

struct ctest_summary {
    struct arena arena;
    const struct ctest_plan *plan;
    struct summary_row *rows; /**< By position. */
    string_list passed;       /**< The names of those that passed or skipped, as they ended. */
    size_t failed;
    string_list labels;
    struct table label_times;
};

void ctest_summary_init(struct ctest_summary *summary, const struct ctest_plan *plan);

void ctest_summary_add(struct ctest_summary *summary, const struct result *result,
                       struct ctest_verdict verdict);

/** Prints nothing if no test has counted. `lists_passed` is for -V with -R or -E. */
void ctest_summary_print(struct ctest_summary *summary, struct ctest_console *console,
                         string_list subprojects, double seconds, bool lists_passed);

void ctest_summary_destroy(struct ctest_summary *summary);
