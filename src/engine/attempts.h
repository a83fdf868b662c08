/* Tells the engine what a test's next attempt is. All attempts of a test follow each other in one
 * slot. Retries and repeats are implemented here, and a bench's turns in drivers/bench/rounds.c. */
#pragma once

#include "model/repeat.h"
#include "model/test.h"
#include "process/job.h"

enum next_attempt {
    NEXT_NONE,     /**< That result is the test's last. */
    NEXT_WANTED,   /**< Another follows, unless the run is ending. */
    NEXT_REQUIRED, /**< Another follows, unless the run is ending without its clean-ups. */
};

struct attempts {
    /** What to run now in the place of `planned`. It must need just what `planned` needs. */
    const struct test *(*choose)(void *context, const struct test *planned);
    /** Takes the result of that, and may change it. `result->attempts` counts from 1. */
    enum next_attempt (*take)(void *context, const struct test *planned, struct result *result);
    void *context;
    /** If set: may change the job of the attempt that was just chosen. */
    void (*adjust)(void *context, const struct test *planned, struct job *job);
};

/** Runs the test itself, as often as `repeat` says, which must outlive the result. */
struct attempts attempts_repeat(const struct repeat *repeat);
