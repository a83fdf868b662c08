/* Questions across stored runs, for `tare show`. */
#pragma once

#include "store/index.h"

enum {
    HISTORY_LENGTH = 40,
    HISTORY_RECENT = 20,
};

struct history {
    struct arena *arena; /**< Set this first. */
    LIST(struct history_row) rows;
    const struct run
        *like; /**< If set, a test's history has only runs of its suites, build and machine. */
    string_list warnings;
};

/** A test's last HISTORY_LENGTH results, the newest first: the run's `id`, `started`, `commit` and
 *  `dirty`; and `status` and `usage`. */
bool history_of_test(struct history *history, const char *store, const char *id, struct error *err);

/** The `count` tests with the longest mean time over their last HISTORY_RECENT results: `id`,
 *  `usage` (the mean time and the highest memory) and `runs`. Results from batches count just if
 * the newest is one, and others just if it is not; and only runs that are like the newest one's. */
bool history_slowest(struct history *history, const char *store, int count, struct error *err);

/** Tests that both passed and failed on one clean commit, or within one run, the most failures
 *  first: `id`, `passed` and `failed` in those settings, and the latest such `commit`. */
bool history_flaky(struct history *history, const char *store, struct error *err);

/** One row: `runs` is the number of runs, and `failed` of those that are not of a clean commit. */
bool history_count_runs(struct history *history, const char *store, struct error *err);
