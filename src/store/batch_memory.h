/* What runs with batches leave for later ones: times, whose turn it is in each sample, and the
 * programs whose batches are not to be trusted. The drivers and the engine call it. */
#pragma once

#include "plan/batch_groups.h"

/** Fills in what is known of the plan's groups and their cases. A group that is new starts its
 *  round of samples at a place that its program's build decides. */
void batch_memory_recall(const char *store, test_list tests, struct batch_plan *plan);

/** Like durations.h, it says nothing if it cannot. */
void batch_memory_keep(const char *store, test_list tests, const struct batch_plan *plan);

/** Holds for as long as the program has the same bytes. `witness` is a test's id. */
bool batch_memory_distrust(const char *store, const char *program, const char *witness,
                           struct error *err);

/** That `witness`, in `arena`, if the program is distrusted; else NULL. */
const char *batch_memory_witness(struct arena *arena, const char *store, const char *program);
