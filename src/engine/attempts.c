#include "engine/attempts.h"

#include "engine/engine.h"

static const struct test *choose(void *context, const struct test *planned) {
    (void)context;
    return planned;
}

static enum next_attempt take(void *context, const struct test *planned, struct result *result) {
    const struct policy *policy = context;
    if (planned == policy->debugged) {
        result->reason =
            result->reason ? result->reason : "judged by the debugger's exit code alone";
    } else if (!result->is_final &&
               repeat_again(&policy->repeat, result->attempts, result->status)) {
        return NEXT_WANTED;
    }
    result->status = repeat_status(&policy->repeat, result->attempts, result->status);
    return NEXT_NONE;
}

struct attempts attempts_repeat(const struct policy *policy) {
    return (struct attempts){choose, take, (void *)policy};
}
