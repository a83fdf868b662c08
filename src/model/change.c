#include "model/change.h"

#include "base/number.h"
#include "base/table.h"
#include "base/text.h"
#include "model/fields.h"
#include "model/legacy_reason.h"

#include <math.h>

static const double LEAST_MOVE = 0.05;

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

bool measurement_read(const struct measurement *measurement, double *value) {
    struct slice text = text_trim(slice_of(measurement->value));
    char digits[64] = "";
    memcpy(digits, text.data, text.length < sizeof digits ? text.length : 0);
    return number_parse_real(digits, value);
}

/* Of a value that was printed several times, the last counts. */
measurement_list change_mark_moved(struct arena *arena, const struct result *old,
                                   const struct result *new) {
    measurement_list marked = {0};
    struct table earlier = {0};
    LIST_EXTEND(arena, &marked, new->measurements);
    for (size_t i = 0; old && i < old->measurements.count; i++) {
        table_put(&earlier, old->measurements.items[i].name, &old->measurements.items[i]);
    }
    for (size_t i = marked.count; i-- > 0;) {
        const struct measurement *before = table_put(&earlier, marked.items[i].name, NULL);
        double from = 0;
        double to = 0;
        bool has_moved = before && measurement_read(before, &from) &&
                         (!measurement_read(&marked.items[i], &to) ||
                          (from != to && fabs(to - from) >= LEAST_MOVE * fabs(from)));
        marked.items[i].before = has_moved ? before->value : NULL;
    }
    table_destroy(&earlier);
    return marked;
}

void change_add_moves(struct arena *arena, move_list *moves, const char *id,
                      measurement_list measurements) {
    for (size_t i = 0; i < measurements.count; i++) {
        if (measurements.items[i].before) {
            struct move move = {.id = arena_string(arena, id)};
            fields_copy(arena, measurement_fields, &measurements.items[i], &move.measurement);
            LIST_PUSH(arena, moves, move);
        }
    }
}
