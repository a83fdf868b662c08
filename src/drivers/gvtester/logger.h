/* How this folder's files print: messages as Python's logging does on standard error, and the
 * rest plainly on standard output. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "model/gvtester_options.h"

/** gvtester's own exit codes. */
enum gv_exit {
    GV_SUCCESS = 0,
    GV_FILE_SEARCH_ERROR = 1,
    GV_KERNEL_PARSE_ERROR = 2,
    GV_TEST_FAILED = 3,
    GV_FILE_OPEN_ERROR = 4,
    GV_GENERAL_ERROR = 5,
    /* It also uses these. */
    GV_WORSE = 1,
    GV_USAGE_ERROR = 2,
    GV_CONFIGURATION_ERROR = 9,
};

/** Start with `level` set. Everything is made safe for a terminal, and written at once. */
struct gv_logger {
    enum gv_level level;
    int output_error; /**< The errno of the first failure to write standard output. */
};

#define GV_BAR "################################################################################"

const char *gv_level_name(enum gv_level level);

/** Writes "LEVEL:text" and a newline, if the level is high enough. */
void gv_log(struct gv_logger *logger, enum gv_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void gv_print(struct gv_logger *logger, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void gv_print_bytes(struct gv_logger *logger, struct slice bytes);
