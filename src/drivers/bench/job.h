/* One `tare bench`, as its parts share it. */
#pragma once

#include "cli/options/bench_settings.h"
#include "drivers/bench/checkout.h"
#include "drivers/bench/rounds.h"
#include "drivers/ci/job.h"

struct bench_job {
    struct bench_settings settings;
    struct session session; /**< Has the keepers and the log, and no tests. */
    struct runner runner;   /**< Its stream is the one that is stored and reported. */
    /** Each has a session for its suite; the rest is for --against. NEW's runner drives the engine.
     */
    struct ci_job sides[SIDES];
    struct checkout checkout;
    test_list new_tests; /**< Its graph gives way to that of the pairing. */
    struct pairing pairing;
    struct rounds rounds;
};

/* bench_sides.c */

/** Gives each side its settings and its name. */
void bench_sides_init(struct bench_job *job);
/** Reads both suites, and selects their tests. */
bool bench_sides_read(struct bench_job *job, struct error *err);
void bench_sides_destroy(struct bench_job *job);

/* bench_against.c */

/** Checks out the commit, and finds out what can be known to fail before anything is built. */
bool bench_against_prepare(struct bench_job *job, struct error *err);
/** Emits the stages of both builds, and returns whether all succeeded. */
bool bench_against_build(struct bench_job *job);
