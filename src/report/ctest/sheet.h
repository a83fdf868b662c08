/* One of ctest's XML files while its tests end, for test_xml.c, analysis.c and junit.c. What must
 * stand before the tests is known only at the end, so it is written last and copied first. */
#pragma once

#include "report/cdash/excerpt.h"
#include "report/ctest/entry.h"
#include "report/destination.h"

/** A range of the dashboard's spool. */
struct ctest_range {
    uint64_t start;
    uint64_t end;
};

struct ctest_sheet {
    struct dashboard *dashboard; /**< All sheets share its spool. NULL if it is not wanted. */
    struct destination file;
    struct ctest_range *tests; /**< By position. */
    size_t count;
    bool packs;        /**< Long output is compressed. */
    string_list names; /**< For the TestList. */
    uint64_t start;    /**< Of what is being written. */
    struct ctest_range head;
};

bool ctest_sheet_open(struct ctest_sheet *sheet, struct dashboard *dashboard, size_t count,
                      const char *path, struct error *err);

/** Starts a test, or the head. */
void ctest_sheet_begin(struct ctest_sheet *sheet);

void ctest_sheet_end_test(struct ctest_sheet *sheet, const struct ctest_entry *entry);

/** What is written from now on follows the tests. */
void ctest_sheet_end_head(struct ctest_sheet *sheet);

bool ctest_sheet_finish(struct ctest_sheet *sheet, struct error *err);

/** Starts an excerpt that is cut as ctest cuts the output of a test that has passed, or not. */
void ctest_sheet_start_excerpt(struct ctest_sheet *sheet, struct excerpt *excerpt,
                               const struct result *result, bool has_passed);

/** Writes the test's output, or why it has none, as an element. */
void ctest_sheet_write_output(struct ctest_sheet *sheet, const struct ctest_entry *entry,
                              const char *element);
