#include "model/change.h"

#include "model/legacy_reason.h"

static bool fail_alike(const struct result *old, const struct result *new) {
    if (old->status != new->status || old->exit_code != new->exit_code ||
        old->signal != new->signal) {
        return false;
    }
    return old->cause.kind && new->cause.kind ? cause_is_same(&old->cause, &new->cause)
                                              : legacy_reasons_agree(old, new);
}

enum change change_between(const struct result *old, const struct result *new) {
    bool failed = old && status_fails(old->status);
    if (new->status == STATUS_SKIP) {
        if (failed) {
            return old->status == STATUS_NOT_RUN ? CHANGE_NONE : CHANGE_SKIPPED;
        }
        return old && old->status != STATUS_SKIP ? CHANGE_BROKE : CHANGE_NONE;
    }
    if (!status_fails(new->status)) {
        return failed && old->status != STATUS_NOT_RUN ? CHANGE_FIXED : CHANGE_NONE;
    }
    /* A test that did not get its turn is not known to fail. */
    if (!failed || old->status == STATUS_NOT_RUN) {
        return CHANGE_BROKE;
    }
    return fail_alike(old, new) ? CHANGE_KNOWN : CHANGE_CHANGED;
}

const char *change_name(enum change change) {
    static const char *const names[CHANGE_COUNT] = {
        [CHANGE_BROKE] = "broke",     [CHANGE_FIXED] = "fixed", [CHANGE_CHANGED] = "changed",
        [CHANGE_SKIPPED] = "skipped", [CHANGE_KNOWN] = "known",
    };
    return names[change];
}
