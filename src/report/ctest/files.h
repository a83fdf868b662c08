/* The files that ctest leaves of a test step, below Testing/ and for --output-junit. They are
 * written as the tests end, and each replaces the earlier one in a single step. */
#pragma once

#include "report/ctest/analysis.h"
#include "report/ctest/costs.h"
#include "report/ctest/junit.h"
#include "report/ctest/last_test.h"

/** What the files depend on beside the plan. NULL is none. */
struct ctest_filing {
    const char *tag;     /**< "20260131-1000", in a dashboard step. */
    const char *index;   /**< "_2" for --submit-index 2, else "". */
    const char *checker; /**< In the memcheck step. */
    const char *cost_file;
    struct build build; /**< With a name and a stamp. */
    struct dashboard_settings settings;
};

/** A zeroed one can be closed. It must not be moved. */
struct ctest_files {
    struct arena arena;
    struct arena scratch;
    const struct ctest_plan *plan;
    struct ctest_console *console;
    struct ctest_filing filing;
    double start;    /**< Seconds since 1970. */
    bool is_keeping; /**< Nothing in Testing/Temporary has failed to be written. */

    struct last_test log;
    struct ctest_costs costs;
    enum ctest_outcome *outcomes; /**< By position. */
    string_list failed;           /**< Their names, as they ended. */
    const struct step *looked_up; /**< The last whose program was looked for. */
    const char *program;

    struct recording recording; /**< Only its run, for the dashboard. */
    struct cdash_request request;
    struct dashboard dashboard;
    struct ctest_sheet tests;
    struct ctest_analysis analysis;
    struct ctest_junit junit;
};

/** Fails if an XML file cannot be written. Of the logs and the costs, which nobody has asked for,
 *  that is only said. The plan and the console must outlive the files. */
bool ctest_files_open(struct ctest_files *files, const struct ctest_plan *plan,
                      const struct ctest_filing *filing, struct ctest_console *console,
                      struct error *err);

struct listener ctest_files_listen(struct ctest_files *files);

/** Call it also if there was no test to run. */
bool ctest_files_finish(struct ctest_files *files, struct error *err);

void ctest_files_close(struct ctest_files *files);
