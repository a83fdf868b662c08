/* Which of two tests that could both start goes first. A driver chooses the order, and the
 * scheduler follows it. */
#pragma once

#include "plan/graph.h"

#include <stdint.h>

/* Each function returns the positions of the graph's tests, the most urgent first, in `arena`. */

/** The longest chain first. A test's length is its COST, else its entry in `seconds`, by position,
 *  else (where that is negative) the mean of the known ones. */
size_t *priority_longest_first(struct arena *arena, const struct graph *graph,
                               const double *seconds);

/** As ctest runs one test at a time: by COST, then as declared, each after what it waits for. */
size_t *priority_as_declared(struct arena *arena, const struct graph *graph);

size_t *priority_shuffled(struct arena *arena, const struct graph *graph, uint64_t seed);

/** The mean of the entries of `seconds` that are not negative, or a negative number. */
double priority_mean_seconds(const double *seconds, size_t count);
