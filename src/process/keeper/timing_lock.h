/* Keeps the timed tests of one user's runs on one machine from running at the same time.
 * attempt.c holds the lock for a job with a budget on time. */
#pragma once

#include "process/keeper/watch.h"

/** In a timed test's environment, so that a run of tare inside it does not wait for it. */
#define TIMING_LOCK_VARIABLE "TARE_TIMED_TEST"

/** Waits for its turn, or until the runner gives an order. Returns a descriptor that holds the
 *  turn until it is closed; or -1 where there is no lock to be had. Sets `waited`, in seconds. */
int timing_lock_acquire(struct watch *watch, double *waited);
