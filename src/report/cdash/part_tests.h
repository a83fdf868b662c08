/* Test.xml, and what part_analysis.c shares with it for DynamicAnalysis.xml. */
#pragma once

#include "report/cdash/dashboard.h"

/** `scratch` lasts for one test. */
typedef void part_test_writer(struct dashboard *dashboard, struct arena *scratch,
                              const struct result *result);

/** Writes the list of the tests, and then has each written. */
void part_write_each(struct dashboard *dashboard, result_list tests, part_test_writer *write);

/** Writes a test's verdict, names and command of `command_width` bytes at most, and opens its
 *  <Results>. */
void part_open_test(struct dashboard *dashboard, struct arena *arena, const struct result *result,
                    size_t command_width);

/** Writes its labels, and closes it. */
void part_close_test(struct dashboard *dashboard, const struct result *result);
