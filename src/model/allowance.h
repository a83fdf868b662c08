/* A test's budgets on its whole cost, for the reports to draw beside what it used. The engine
 * puts them into each result. */
#pragma once

#include "model/test.h"

enum {
    /** The metrics that have no subject come first. */
    ALLOWANCE_METRICS = METRIC_GPU_SECONDS + 1
};

struct allowance {
    double limits[ALLOWANCE_METRICS]; /**< By metric, for one run of the command; 0 is none. */
    size_t runs;                      /**< If above 1, the test's times are the sums of so many. */
};

/** NULL if the steps have no such budget, or run several commands, whose costs are added up. */
const struct allowance *allowance_of(struct arena *arena, step_list steps);
