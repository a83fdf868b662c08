/* Finds where a series of measurements stepped or began to creep. It is pure; store/drift.c calls
 * it for each metric of each test.
 *
 * Whether the series changed is decided by Pettitt's test (Applied Statistics 28, 1979): the
 * Mann-Whitney statistic of every split into earlier and later runs. It uses only ranks, so it
 * holds for any noise that is independent from run to run. Its p-value here is an upper bound:
 * Chernoff's, on the statistic's exact distribution, times the number of splits. The series'
 * last two thirds, their last two thirds and so on are tested too, at a small share of the risk.
 * When and how the series changed is then the better of two least-squares fits, a step and a ramp.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    DRIFT_MOST_RUNS = 200
};

/** The chance of any false alarm, over all the series that are searched together. */
#define DRIFT_FALSE_ALARMS 0.05

/** A change of less than this share of the earlier level is not reported. */
#define DRIFT_LEAST_SHARE 0.05

enum drift_direction {
    DRIFT_EITHER,
    DRIFT_UP,
    DRIFT_DOWN,
};

struct drift_rule {
    enum drift_direction worse;
    double least; /**< A smaller change, in the values' own unit, is not reported. */
};

/** Places count from the oldest value. */
struct drift {
    double chance; /**< That noise alone gives such a series; see drift_stands(). */
    bool is_creep;
    double before;
    double now;
    size_t since; /**< The first value that is worse; never 0. */
    /* The places that `since` could have as well, at about 95%. */
    size_t earliest;
    size_t latest;
};

/** Whether the `count` values, the oldest first and DRIFT_MOST_RUNS at most, may have grown worse
 *  and still are. */
bool drift_find(const double *values, size_t count, struct drift_rule rule, struct drift *found);

/** Whether a drift of that `chance` is to be reported, if so many series were searched. */
bool drift_stands(double chance, size_t series);

/** The fewest values in which a drift can stand, if so many series are searched. */
size_t drift_least_runs(size_t series);
