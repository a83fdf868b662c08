/* One command line of ctest's while it is seen through. The files of this folder share it. */
#pragma once

#include "drivers/driver.h"
#include "os/jobserver.h"
#include "report/ctest/console.h"

/** The bits of ctest's exit code. */
enum ctest_exit {
    CTEST_EXIT_WELL = 0,
    CTEST_EXIT_USAGE = 1,
    CTEST_EXIT_TESTS = 8,
};

struct ctest_front {
    struct driver *driver;
    /** The request as `tare run` would have it: with the tree as its operand. */
    struct request request;
    const struct ctest_options *options;
    const char *folder; /**< The build folder; absolute. */
    struct ctest_console console;
    struct jobserver jobserver; /**< Its descriptor is -1 if there is none. */
};

/** A path of the command line, which starts in the build folder. NULL and "" give NULL. */
const char *ctest_front_path(struct ctest_front *front, const char *path);

/** Says, even under -Q, what tare could not do. Returns false. */
bool ctest_front_fail(struct ctest_front *front, const char *message);
