#include "model/repeat.h"

const char *repeat_parse_mode(const char *text, enum repeat_mode *mode) {
    static const char *const modes[] = {
        [REPEAT_UNTIL_PASS] = "until-pass:",
        [REPEAT_UNTIL_FAIL] = "until-fail:",
        [REPEAT_AFTER_TIMEOUT] = "after-timeout:",
    };
    struct slice rest = slice_of(text);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (slice_take(&rest, modes[i])) {
            *mode = (enum repeat_mode)i;
            return rest.data;
        }
    }
    return NULL;
}

static bool succeeded(enum status status) {
    return status == STATUS_PASS || status == STATUS_XFAIL;
}

bool repeat_again(const struct repeat *repeat, unsigned attempt, enum status status) {
    if (attempt >= repeat->attempts) {
        return false;
    }
    if (repeat->mode == REPEAT_UNTIL_FAIL) {
        return succeeded(status);
    }
    return status == STATUS_TIMEOUT || (status == STATUS_FAIL && repeat->mode == REPEAT_UNTIL_PASS);
}

enum status repeat_status(const struct repeat *repeat, unsigned attempt, enum status status) {
    bool failed_before = attempt > 1 && repeat->mode != REPEAT_UNTIL_FAIL;
    return failed_before && succeeded(status) ? STATUS_FLAKY : status;
}
