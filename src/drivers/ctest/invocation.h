/* One command line of ctest's while it is seen through. The files of this folder share it. */
#pragma once

#include "drivers/driver.h"
#include "os/jobserver.h"
#include "report/ctest/console.h"
#include "suites/ctest/settings.h"

#define CTEST_NO_REAL "that is the real ctest's work, and there is none in PATH; install CMake"

/** The bits of ctest's exit code. */
enum ctest_exit {
    CTEST_EXIT_WELL = 0,
    CTEST_EXIT_USAGE = 1,
    CTEST_EXIT_TESTS = 8,
    CTEST_EXIT_NO_DASHBOARD = 12, /**< The steps could not be started. */
    CTEST_EXIT_MEMCHECK = 16,
};

struct ctest_invocation {
    struct driver *driver;
    /** The request as `tare run` would have it: with the tree as its operand. */
    struct request request;
    const struct ctest_options *options;
    const char *folder; /**< The build folder; absolute. */
    struct ctest_console console;
    struct jobserver jobserver; /**< Its descriptor is -1 if there is none. */

    /* In a dashboard's steps; else NULL. */
    const char *tag;
    const char *group;
    const char *index; /**< What --submit-index adds to the names of files. */
    const char *real;  /**< The real ctest, if a step needs it. */
};

/** A path of the command line, which starts in the build folder. NULL and "" give NULL. */
const char *ctest_invocation_path(struct ctest_invocation *invocation, const char *path);

/** Says, even under -Q, what tare could not do. Returns false. */
bool ctest_invocation_fail(struct ctest_invocation *invocation, const char *message);

/** Reads DartConfiguration.tcl as it is now, with what the command line puts in its place. */
bool ctest_invocation_read_keys(struct ctest_invocation *invocation,
                                struct ctest_settings *settings, struct error *err);
