/* Whether a test broke, was fixed or fails in another way since an earlier run. The engine asks
 * for --baseline, the store for `tare compare`, and the HTML report for the previous run. */
#pragma once

#include "model/result.h"

/** `old` is NULL for a test that the earlier run did not have. */
enum change change_between(const struct result *old, const struct result *new);

const char *change_name(enum change change);

/** What is known of a test from before it is run now. A zeroed one knows nothing. */
struct test_past {
    const struct result *baseline; /**< Its result in the run's baseline, if it has one there. */

    /* From before the run was resumed. */
    unsigned attempts;
    bool failed_an_attempt;
    unsigned failed_attempts;     /**< Those that count against --retries. */
    const struct result *failure; /**< A verdict that no later pass may hide. */
};
