/* Makes one run of the shards of a suite, for `tare show` and `tare submit`. */
#pragma once

#include "store/recording.h"

/** Fills the empty `merged`, which points into `recordings`. A shard that is missing, doubled or
 * from another selection or commit is a problem of the merged run. Of two results for one test, a
 *  failure is kept. */
void merge_runs(const struct recording *recordings, size_t count, struct recording *merged);

/** Gives `merged` the lines that ran in any of the coverage stages, or else a lower bound. */
void merge_coverage(struct arena *arena, stage_list stages, struct stage *merged);
