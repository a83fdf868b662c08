/* A result in ctest's words, for its lines and its files. */
#pragma once

#include "model/result.h"
#include "model/test.h"

enum ctest_outcome {
    CTEST_PASSED,
    CTEST_SKIPPED,
    CTEST_DISABLED,
    /* These fail the run. */
    CTEST_FAILED,
    CTEST_TIMEOUT,
    CTEST_EXCEPTION,
    CTEST_NOT_RUN,
};

struct ctest_verdict {
    enum ctest_outcome outcome;
    const char *status; /**< As in the list of failures: "Failed", "SEGFAULT", "Not Run". */
    const char *line;   /**< What follows the dots of its line: "***Failed  ". */
    /** Why it failed or was not run, in ctest's words where it has some, else in tare's; or "". */
    const char *reason;
};

/** ctest has no word for STATUS_NOT_RUN, and leaves such a test out. Here it is CTEST_NOT_RUN. */
struct ctest_verdict ctest_verdict_of(struct arena *arena, const struct test *test,
                                      const struct result *result);

/** "Segmentation fault", "Subprocess aborted", "SIGUSR1". */
const char *ctest_signal_text(struct arena *arena, int signal);
