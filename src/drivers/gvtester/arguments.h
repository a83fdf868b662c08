/* gvtester's command line, read with the habits of Python's argparse. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/list.h"
#include "drivers/gvtester/voice.h"

/** What is done instead of running tests. The first one given counts. */
enum gv_action {
    GV_RUN,
    GV_HELP,
    GV_LIST_CODES,
    GV_READ_PICKLE,
    GV_COMPARE_PICKLES,
};

struct gv_arguments {
    enum gv_action action;
    string_list pickles; /**< The action's. */
    const char *path;
    const char *file_pattern;
    string_list from_files;
    string_list ignore_files;
    enum gv_level level;
    const char *write_pickle; /**< "" for none, like `compare_run`. */
    const char *prefix;
    const char *compare_run;
    long threads; /**< 0 for every CPU. */
    string_list tool_arguments;
    bool time_as_csv;
    const char *csv_file;
    bool stop_on_fail;
    long shuffle; /**< 0 for none. */
    const char *script;
    bool only_pass;
    bool only_xfail;

    /* tare's own. */
    double timeout; /**< Negative for the default. */
    const char *python;
    const char *folder; /**< The one that holds GPUVerify.py. */
};

bool gv_arguments_parse(struct arena *arena, string_list words, struct gv_arguments *arguments,
                        struct error *err);

#define GV_USAGE "usage: gvtester.py [OPTIONS] directory_or_file\n"

/** A flag, as the help shows it. */
struct gv_flag_text {
    const char *names;  /**< Separated by a space. */
    const char *values; /**< Their names; NULL if it takes none. */
    const char *help;
};

/** The flag at `index`; false past the last. */
bool gv_arguments_flag(struct arena *arena, size_t index, struct gv_flag_text *text);

void gv_arguments_describe(struct buffer *help);
