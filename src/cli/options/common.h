/* The rows and the setters that the tables of several commands have. */
#pragma once

#include "cli/options/options.h"
#include "report/reports.h"

bool common_set_colour(const struct option_use *use);
bool common_set_word(const struct option_use *use); /**< Any text but an empty one. */
bool common_set_profiler(const struct option_use *use);
bool common_set_verbose(const struct option_use *use);
bool common_set_quiet(const struct option_use *use);

#define COMMON_OPTION(names, takes, value_name, help, set, member)                                 \
    { names, takes, value_name, help, set, AT(member), TOPIC_OTHER }

/* For a command that answers a question, and has no run to report. */
#define OPTION_JSON                                                                                \
    COMMON_OPTION("--json", VALUE_REQUIRED, "F", "write JSON to F; - is standard output",          \
                  option_set_path, reports.files[REPORT_JSON])
/* Stands for the flags of the reports in `scopes`, which common_with_reports() puts in its place.
 */
#define OPTION_REPORTS(scopes)                                                                     \
    { .offset = (scopes) }
#define OPTION_VERBOSE                                                                             \
    COMMON_OPTION("-v --verbose -V -VV --extra-verbose", VALUE_NONE, NULL,                         \
                  "show every test, with all its output", common_set_verbose, reports.verbosity)
#define OPTION_QUIET                                                                               \
    COMMON_OPTION("-q --quiet -Q", VALUE_NONE, NULL, "show only failures and the summary",         \
                  common_set_quiet, reports.verbosity)
#define OPTION_COLOUR                                                                              \
    COMMON_OPTION("--color", VALUE_REQUIRED, "WHEN", "auto, always or never; auto heeds NO_COLOR", \
                  common_set_colour, reports.colour)
#define OPTION_STATE_DIR                                                                           \
    COMMON_OPTION("--state-dir", VALUE_REQUIRED, "DIR",                                            \
                  "where runs are stored ($TARE_STATE_DIR or .tare)", option_set_path, state_dir)
#define OPTION_FAIL_ON_MISSING                                                                     \
    COMMON_OPTION("--fail-on-missing", VALUE_NONE, NULL, "also fail if an earlier test is gone",   \
                  option_set_flag, fail_on_missing)

#define COMMON_PROFILER_HELP "auto, probe, nsys, ncu, nvprof, rocprof or rocprofv3"

#define COMMON_RUN_HELP                                                                            \
    "A RUN is an id or its start, last, last~N, a name given with `run --name`, a\n"               \
    "file written by --json, or a pickle written by gvtester.\n"

/** `table` with the reports' flags in the place of each OPTION_REPORTS. */
option_table common_with_reports(struct arena *arena, option_table table);

/* For --batch, --no-batch and --batch-check. */
bool common_set_batch(const struct option_use *use);
bool common_set_no_batch(const struct option_use *use);
bool common_set_percent(const struct option_use *use);
