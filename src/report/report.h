/* What a report is. Each folder of report/ defines one `struct report_kind`, which is its row of
 * the table in reports.c. cli/ makes the flags, their help, the man page and the completions from
 * the rows, and reports.c does all the rest. */
#pragma once

#include "report/digest.h"
#include "report/document.h"
#include "report/screen.h"
#include "store/compare.h"

/** Which commands have a report's flag. These are bits, so that several can be asked for. */
enum report_scope {
    REPORT_OF_BENCH = 1, /**< `bench` and `show`. */
    REPORT_OF_RUN = 2,   /**< Also `run` and `ci`. */
    REPORT_OF_ANY = 4,   /**< Also `compare`. */
    REPORT_SCOPES = 7,
};

/** What all the reports of a command share. */
struct report_context {
    struct screen screen; /**< Standard output, or standard error if a file has taken that. */
    enum verbosity verbosity;
    const char *store;
    struct digest digest; /**< It gets each event before the reports do. */

    /* A driver sets these before the first event. */
    bool shares_terminal; /**< With a debugger: no progress line, and no line held back. */
    const struct recording *baseline; /**< As it was read: a report may since have replaced it. */

    /* Only in `tare compare`. */
    const struct recording *old;
    const struct run_diff *diff;
    bool fail_on_missing;
};

/** The first member of each report's own state. */
struct report {
    const struct report_kind *kind;
    struct report_context *context;
    struct document document; /**< Open if it has a flag. Its arena lasts as long as the report. */
};

struct report_kind {
    const char *flags; /**< Spellings, separated by spaces, of the flag that names its file. */
    const char *help;
    enum report_scope scope;
    bool (*is_wanted)(void); /**< Instead of those, for a report without a file. NULL is always. */

    /** Whether a command that fails before there is a run tells it why, as a run with one problem,
     *  so that an earlier green report is not taken for this one's. */
    bool tells_refusal;
    /** A refusal only replaces a file that starts with `opening` and has `sign` in its first KiB:
     *  the mistake may be just that the flag took the name of an input. */
    const char *opening;
    const char *sign;

    size_t size; /**< Of its state, which starts zeroed. */
    bool (*handle)(void *state, const struct event *event, struct error *err);
    /** Reports `context->diff`. Without it, `handle` gets the new run, judged against the old. */
    bool (*compare)(struct report *report, struct error *err);
    void (*close)(void *state); /**< May be NULL. */
};
