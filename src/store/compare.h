/* Compares two runs, for `tare compare`, baselines and the HTML report. */
#pragma once

#include "store/recording.h"

#define COMPARE_UNMATCHED SIZE_MAX

/** For each of `ids`, its place among `others`, or COMPARE_UNMATCHED. Equal ids match first; the
 *  rest match, in order, without GoogleTest's "# GetParam() = ..." suffix. */
size_t *compare_match(struct arena *arena, string_list ids, string_list others);

/** The `others` that nothing was matched to. */
string_list compare_unmatched(struct arena *arena, const size_t *matches, size_t count,
                              string_list others);

struct pair {
    const struct result *old; /**< NULL for a new test. */
    const struct result *new; /**< NULL for a missing one. */
};

typedef LIST(struct pair) pair_list;

/* Whether the test succeeded both times, at costs that differ enough to be worth a line. */
bool compare_time_differs(struct pair pair);
bool compare_gpu_time_differs(struct pair pair);
bool compare_memory_differs(struct pair pair);

struct run_diff {
    const struct run *old;
    const struct run *new;
    pair_list changes[CHANGE_COUNT];
    pair_list added;
    pair_list missing;
    /* The largest changes among tests that succeeded both times, the largest first. */
    pair_list time;
    pair_list memory;
    move_list moves;
};

struct run_diff compare_runs(struct arena *arena, const struct recording *old,
                             const struct recording *new);

/** Emits all of `new`, with its finish, as if it had been run with the old run as its baseline. */
void compare_replay(const struct run_diff *comparison, const struct recording *new,
                    bool fail_on_missing, struct stream *stream);
