/* What ctest prints of tests that have not run: -N, --print-labels, and the commands of -V. */
#pragma once

#include "report/ctest/console.h"
#include "report/ctest/plan.h"

void ctest_listing_print(struct ctest_console *console, const struct ctest_plan *plan);

void ctest_listing_print_labels(struct ctest_console *console, const struct ctest_plan *plan);

/** The command, the folder and the environment of the test at `position`. */
void ctest_listing_print_command(struct ctest_console *console, const struct ctest_plan *plan,
                                 size_t position);

int ctest_listing_digits(size_t number);

/** The digits of the highest number among the selected tests. */
int ctest_listing_number_width(const struct ctest_plan *plan);

/** The columns for the names of the selected tests. */
size_t ctest_listing_name_width(const struct ctest_plan *plan);
