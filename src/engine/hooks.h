/* The commands that a suite runs once before its tests, and once after them. The engine calls
 * it, and so does a bench, for both its sides. */
#pragma once

#include "model/catalog.h"
#include "model/event.h"
#include "process/pool/pool.h"

/** Start with `pool` and `stream` set. What a command prints is a note; its failure, a problem. */
struct hooks {
    struct pool *pool;
    struct stream *stream;
    LIST(const struct suite *) begun;
};

/** Runs the commands of the suites that `tests` come from. Returns false at the first failure. */
bool hooks_run_before(struct hooks *hooks, test_list tests);

/** For the suites of `tests`, which an earlier part of the run has begun. */
void hooks_count_as_begun(struct hooks *hooks, test_list tests);

/** Runs the closing commands of the suites that were begun. A second interrupt skips them. */
void hooks_run_after(struct hooks *hooks);
