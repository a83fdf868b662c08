/* What the store knows from before a run, for the HTML report. Later runs never count, so the
 * answers last. */
#pragma once

#include "store/index.h"
#include "store/recording.h"

/** Reads the newest complete run before `run` that had the same suites, build and instruments, and
 *  either the same selection or none. Returns false, with `found` empty, if there is none. */
bool earlier_find_run(const char *store, const struct run *run, struct recording *found);

/** Whether the two chose their tests by the same flags. */
bool earlier_chose_alike(const struct run *one, const struct run *other);

/** Delivers every test's last `depth` results in runs before and like `run` to the functions of
 * `question`: by test, the oldest first, in one query. A row has the run's `id`, `started`,
 * `commit` and `dirty`; and `key`, `status`, `usage` and `gpu_nanoseconds`. It comes once for each
 * number that the test printed, with `value_name` and `value`. */
bool earlier_results(const char *store, const struct run *run, int depth,
                     struct index_question question, struct error *err);
