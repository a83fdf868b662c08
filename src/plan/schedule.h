/* The scheduler: says which test may start now. It has no I/O and no clock. The engine asks it
 * through placement.h.
 *
 * Tests go in order of priority, at a cost of O(log n) each, and none is starved. One that waits
 * for job slots is overtaken only in slots that it will not need. One that waits for a lock or a
 * device keeps the locks that it has, and its turn at the device. */
#pragma once

#include "model/result.h"
#include "plan/graph.h"
#include "plan/resources.h"

#include <limits.h>

struct schedule;

enum {
    /** As `jobs`: no test waits for a slot, and only an exclusive one runs alone. */
    SCHEDULE_UNBOUNDED = INT_MAX
};

/** Either a test to start, or one that is settled without being started. */
struct assignment {
    size_t position;
    bool start;
    enum status status;    /**< If not started: skip, error, or (after schedule_stop) not_run. */
    struct cause cause;    /**< Of that; none for not_run. */
    const size_t *devices; /**< For each of its resource requests; NULL if it was given none. */
    struct wait wait;      /**< If started. */
};

/** `order` is from priority.h. With no `resources`, requests for them are ignored. The arguments
 *  must outlive the schedule. */
struct schedule *schedule_create(const struct graph *graph, const size_t *order, unsigned jobs,
                                 struct resources *resources);

/** From now on a test that is not started waits for its turn, where it would be settled at once. */
void schedule_keep_order(struct schedule *schedule);

/** Returns false if nothing more can happen until a test finishes. */
bool schedule_next(struct schedule *schedule, struct assignment *assignment);

/** Must be called once for every assignment, started or not. */
void schedule_finish(struct schedule *schedule, size_t position, enum status status);

/** In place of that: the test gives back its slots, locks and devices, but has not finished. It
 *  stays out of the way until it is finished, or offered again. */
void schedule_set_aside(struct schedule *schedule, size_t position);

void schedule_offer_again(struct schedule *schedule, size_t position);

/** From now on no test is started, except, with `clean_up`, the clean-ups of fixtures in use
 *  and the fixtures that those need. */
void schedule_stop(struct schedule *schedule, bool clean_up);

/** Whether every test has finished. */
bool schedule_is_done(const struct schedule *schedule);

void schedule_destroy(struct schedule *schedule);
