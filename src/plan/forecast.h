/* Estimates the time that a run has left. The engine calls it, for its progress events. */
#pragma once

#include "model/test.h"

struct forecast {
    test_list tests;
    const double *past; /**< By position; negative where unknown. */
    unsigned jobs;
    double past_mean;
    double known_work;    /**< Slot-seconds of the waiting tests that have a past. */
    double unknown_slots; /**< Slots of those that have none. */
    double seen_seconds;
    size_t seen_count;
};

void forecast_init(struct forecast *forecast, test_list tests, const double *past, unsigned jobs);

/** The test no longer waits: it has started, or will not. */
void forecast_remove(struct forecast *forecast, size_t position);

/** A test took `seconds`, which says something of those with no past. */
void forecast_observe(struct forecast *forecast, double seconds);

/** What is left of running tests; start with it zeroed. */
struct remainder {
    double work;
    double longest;
};

void forecast_add_running(const struct forecast *forecast, size_t position, double seconds_so_far,
                          struct remainder *remainder);

/** Negative if there is nothing to go by. */
double forecast_seconds_left(const struct forecast *forecast, const struct remainder *running);
