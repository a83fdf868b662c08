/* Test.xml, and what part_analysis.c shares with it for DynamicAnalysis.xml, and both with
 * report/ctest/. */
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

/* Each writes a <NamedMeasurement>; part_write_text() none for NULL. */
void part_write_measurement(struct xml *xml, struct measurement measurement);
void part_write_text(struct xml *xml, const char *name, const char *value);
void part_write_real(struct xml *xml, const char *name, double value);

void part_write_attachments(struct dashboard *dashboard, const struct result *result);

/** CDash's name for the checker that tare's command line calls `word`. */
const char *part_checker_name(const char *word);

/** Writes a test's defects, and closes its <Results>. */
void part_write_defects(struct dashboard *dashboard, defect_list defects);

void part_write_defect_list(struct dashboard *dashboard, result_list tests);
