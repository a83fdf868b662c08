#include "model/result.h"

#include "model/legacy_reason.h"

const char *status_name(enum status status) {
    static const char *const names[STATUS_COUNT] = {
        [STATUS_PASS] = "pass",   [STATUS_XFAIL] = "xfail",     [STATUS_FLAKY] = "flaky",
        [STATUS_SKIP] = "skip",   [STATUS_FAIL] = "fail",       [STATUS_TIMEOUT] = "timeout",
        [STATUS_ERROR] = "error", [STATUS_NOT_RUN] = "not_run",
    };
    return names[status];
}

bool status_fails(enum status status) {
    return status != STATUS_PASS && status != STATUS_XFAIL && status != STATUS_FLAKY &&
           status != STATUS_SKIP;
}

bool status_parse(const char *name, enum status *status) {
    for (enum status known = 0; name && known < STATUS_COUNT; known++) {
        if (strcmp(name, status_name(known)) == 0) {
            *status = known;
            return true;
        }
    }
    return false;
}

void result_settle(struct arena *arena, struct result *result, enum status status,
                   struct cause cause) {
    result->status = status;
    result->cause = cause;
    result->reason = cause_sentence(arena, &cause);
}

struct result result_of_cause(struct arena *arena, enum status status, struct cause cause) {
    return (struct result){
        .status = status, .cause = cause, .reason = cause_sentence(arena, &cause)};
}

const char *result_output_name(struct arena *arena, size_t position, unsigned attempt) {
    return arena_format(arena, "%zu-%u.out", position + 1, attempt);
}

bool result_fails_run(const struct result *result) {
    if (result->fails_as_flaky) {
        return true;
    }
    if (result->change == CHANGE_NONE || result->status == STATUS_NOT_RUN) {
        return status_fails(result->status);
    }
    return result->change == CHANGE_BROKE;
}

const char *result_origin(const struct result *result) {
    const struct cause *cause = &result->cause;
    const char *origin = cause->kind == CAUSE_NONE      ? legacy_reason_origin(result)
                         : cause->kind == CAUSE_INVALID ? cause->subject
                                                        : cause->origin;
    return origin ? origin : "";
}

bool result_is_secondary(const struct result *result) {
    enum cause_kind kind = result->cause.kind;
    return result->status == STATUS_ERROR &&
           (kind ? kind == CAUSE_FIXTURE || kind == CAUSE_DEPENDENCY
                 : legacy_reason_blames_another(result));
}
