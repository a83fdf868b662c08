/* What ctest's memcheck step adds: DynamicAnalysis.xml, a MemoryChecker log for each test, and the
 * lines that count the defects. files.c calls it. */
#pragma once

#include "report/ctest/console.h"
#include "report/ctest/sheet.h"

/** Start with `plan` and `checker` set, and the sheet open. */
struct ctest_analysis {
    struct ctest_sheet sheet;
    const struct ctest_plan *plan;
    const char *checker; /**< As on tare's command line. */
    defect_list totals;
    LIST(struct flawed_test) flawed;
};

bool ctest_analysis_add(struct ctest_analysis *analysis, const struct ctest_entry *entry,
                        struct error *err);

void ctest_analysis_print(const struct ctest_analysis *analysis, struct ctest_console *console);

bool ctest_analysis_finish(struct ctest_analysis *analysis, struct period period,
                           struct error *err);
