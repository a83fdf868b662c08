/* ctest's lines about a run: each test's start, output and result, and then the summary. In
 * `tare ctest` it takes the place of the terminal report. */
#pragma once

#include "model/event.h"
#include "model/request.h"
#include "report/ctest/summary.h"

struct ctest_lines {
    struct ctest_console *console;
    const struct ctest_plan *plan;
    const struct request *request;
    struct ctest_summary summary;
    struct arena scratch;
    struct line_state *tests; /**< By position. */
    index_list followed;      /**< With -V: the positions of the tests that are running. */
    size_t ended;
    int name_width;
    bool shows_progress;
};

/** The arguments must outlive the lines. */
struct listener ctest_lines_listen(struct ctest_lines *lines, struct ctest_console *console,
                                   const struct ctest_plan *plan, const struct request *request);

/** A zeroed one can be destroyed. */
void ctest_lines_destroy(struct ctest_lines *lines);
