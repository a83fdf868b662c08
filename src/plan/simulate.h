/* What a run would take with another number of job slots. The engine calls it, to say what -j
 * would have saved. */
#pragma once

#include "plan/graph.h"
#include "plan/resources.h"

/** Plays the schedule with `jobs` slots, each test passing after its entry in `seconds` (by
 *  position; negative counts as 0). Returns the length of that run. `resources` may be NULL. */
double simulate_run(const struct graph *graph, const double *seconds, unsigned jobs,
                    struct resources *resources);
