/* The part of a request that only `tare gvtester` has. */
#pragma once

#include "base/list.h"

enum gv_level {
    GV_DEBUG,
    GV_INFO,
    GV_WARNING,
    GV_ERROR,
    GV_CRITICAL,
};

/** What is done instead of running tests. The first one given counts. */
enum gv_action {
    GV_RUN,
    GV_HELP,
    GV_LIST_CODES,
    GV_READ_PICKLE,
    GV_COMPARE_PICKLES,
};

struct gvtester_options {
    enum gv_action action;
    string_list pickles; /**< The action's. */
    enum gv_level level;
    const char *write_pickle; /**< "" for none, like `compare_run`. */
    const char *compare_run;
    const char *prefix;
    bool time_as_csv;
    const char *csv_file;
    bool only_pass;
    bool only_xfail;
    const char *python;
    const char *folder; /**< The one that holds GPUVerify.py. */
};
