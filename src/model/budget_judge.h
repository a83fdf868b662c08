/* Checks what a step cost against its budgets. A keeper calls it after the step's last run. */
#pragma once

#include "model/judge.h"

/** What one run of a step cost, and the values that it printed. */
struct step_cost {
    struct usage usage;
    struct gpu_usage gpu;
    measurement_list printed;
    bool printed_more; /**< It printed values beyond those. */
};

struct reading {
    double value;
    const char *missing; /**< Why there is no value; NULL if there is one. */
};

/** The value that `budget` is about. Of one that was printed several times, the worst. */
struct reading budget_read(struct arena *arena, const struct budget *budget,
                           const struct step_cost *cost);

/** A pass if none of the `count` readings is missing and their median keeps the budget; else a
 *  failure with the budget's origin. Reorders the readings, of which there is at least one. */
struct verdict budget_judge(struct arena *arena, const struct budget *budget,
                            struct reading *readings, size_t count);
