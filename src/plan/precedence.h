/* Which test held another back the longest, for the picture of a run. The engine calls it as it
 * records results. */
#pragma once

#include "plan/graph.h"

struct precedence;

/** It lives in `arena`, and `graph` must outlive it. */
struct precedence *precedence_create(struct arena *arena, const struct graph *graph);

/** Notes that the test at `position` has its last result. */
void precedence_finish(struct precedence *precedence, size_t position);

/** Of the tests that had to finish before the one at `position`, the id of the one that finished
 *  last; NULL if there is none. */
const char *precedence_last_before(const struct precedence *precedence, size_t position);
