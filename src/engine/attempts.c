#include "engine/attempts.h"

static const struct test *choose(void *context, const struct test *planned) {
    (void)context;
    return planned;
}

static enum next_attempt take(void *context, const struct test *planned, struct result *result) {
    const struct repeat *repeat = context;
    (void)planned;
    if (!result->is_final && repeat_again(repeat, result->attempts, result->status)) {
        return NEXT_WANTED;
    }
    result->status = repeat_status(repeat, result->attempts, result->status);
    return NEXT_NONE;
}

struct attempts attempts_repeat(const struct repeat *repeat) {
    return (struct attempts){.choose = choose, .take = take, .context = (void *)repeat};
}
