/* Whether a test broke, was fixed or fails in another way since an earlier run. The engine asks
 * for --baseline, the store for `tare compare`, and the HTML report for the previous run. */
#pragma once

#include "model/result.h"

/** `old` is NULL for a test that the earlier run did not have. */
enum change change_between(const struct result *old, const struct result *new);

const char *change_name(enum change change);

/** Whether the measurement is a number, which is then put in `value`. */
bool measurement_read(const struct measurement *measurement, double *value);

/** A copy of the measurements of `new`, in which those that have moved by 5% or more since `old`
 *  have their `before`. `old` may be NULL. */
measurement_list change_mark_moved(struct arena *arena, const struct result *old,
                                   const struct result *new);

/** A measurement of a test that has a `before`. */
struct move {
    const char *id;
    struct measurement measurement;
};

typedef LIST(struct move) move_list;

/** Adds copies of those of the `measurements` that have moved. */
void change_add_moves(struct arena *arena, move_list *moves, const char *id,
                      measurement_list measurements);

/** What is known of a test from before it is run now. A zeroed one knows nothing. */
struct test_past {
    const struct result *baseline; /**< Its result in the run's baseline, if it has one there. */

    /* From before the run was resumed. */
    unsigned attempts;
    bool failed_an_attempt;
    unsigned failed_attempts;     /**< Those that count against --retries. */
    const struct result *failure; /**< A verdict that no later pass may hide. */
};
