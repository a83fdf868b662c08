/* Whether a test is tried again, under --retries and --repeat. The engine asks after each
 * attempt. */
#pragma once

#include "model/result.h"

enum repeat_mode {
    REPEAT_UNTIL_PASS,
    REPEAT_UNTIL_FAIL,
    REPEAT_AFTER_TIMEOUT,
};

/** A zeroed policy tries each test once. */
struct repeat {
    enum repeat_mode mode;
    unsigned attempts; /**< At most this many in all. */
};

/** For "until-fail:3" and its like: sets `mode`, and returns what follows the colon. Else NULL. */
const char *repeat_parse_mode(const char *text, enum repeat_mode *mode);

/** Whether to try again after attempt number `attempt`, from 1, ended as `status`. */
bool repeat_again(const struct repeat *repeat, unsigned attempt, enum status status);

/** The test's status, when that attempt was its last. */
enum status repeat_status(const struct repeat *repeat, unsigned attempt, enum status status);
