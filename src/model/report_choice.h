/* Which reports a request asks for, and how they are to look. cli/ fills it in from the table of
 * reports, and drivers hand it to report/reports.h. */
#pragma once

#include <stdbool.h>

enum verbosity {
    VERBOSITY_NORMAL,
    VERBOSITY_QUIET,   /**< Only failures and the summary. */
    VERBOSITY_VERBOSE, /**< Every test, with all its output. */
};

enum colour_choice {
    COLOUR_AUTO,
    COLOUR_ALWAYS,
    COLOUR_NEVER,
};

enum {
    /** The row of --json, which is also the flag of the commands that have no run to report. */
    REPORT_JSON = 1,
    MOST_REPORTS = 16,
};

struct report_choice {
    const char *files[MOST_REPORTS]; /**< By row of the table of reports; NULL if not asked for. */
    enum verbosity verbosity;
    enum colour_choice colour;
    bool has_own_lines; /**< The driver has a report that takes the place of the terminal's. */
};
