/* Finds the tests of a run that are cases of one program, and plans their batches. Without batches,
 * works out what they would have saved. execution.c calls it. */
#pragma once

#include "drivers/run/execution.h"

/** Settles `policy.batching` by $TARE_BATCH, unless a flag has. */
bool batching_choose(struct execution *execution, struct error *err);

/** Sets `work.batches`, if any test is to be batched. The execution must be prepared. */
void batching_plan(struct execution *execution);

/** After the run: remembers what was learned, or sets what `run` could have saved. */
void batching_conclude(struct execution *execution, struct run *run);
