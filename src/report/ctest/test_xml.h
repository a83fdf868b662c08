/* Test.xml with ctest's names and values, and what analysis.c shares with it. files.c calls it.
 * report/cdash/ writes the same file in tare's terms, from a stored run. */
#pragma once

#include "report/ctest/sheet.h"

void test_xml_add(struct ctest_sheet *sheet, const struct ctest_entry *entry);

bool test_xml_finish(struct ctest_sheet *sheet, struct period period, struct error *err);

/** Puts the test into the sheet's TestList. */
void test_xml_list(struct ctest_sheet *sheet, const struct ctest_entry *entry);

/** Writes a test's verdict, names and command, and opens its <Results>. */
void test_xml_open_test(struct ctest_sheet *sheet, const struct ctest_entry *entry);

/** Writes all that comes before the tests. `checker` may be NULL. */
void test_xml_write_head(struct ctest_sheet *sheet, const char *root, const char *checker,
                         struct period period);

/** Writes the end, and completes the file. */
bool test_xml_write_end(struct ctest_sheet *sheet, struct period period, struct error *err);
