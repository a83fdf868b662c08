/* One `tare bench`, as bench.c, sides.c and against.c share it. */
#pragma once

#include "drivers/bench/checkout.h"
#include "drivers/bench/rounds.h"
#include "drivers/ci/builder.h"
#include "drivers/run/live_run.h"

struct bench_side {
    struct builder builder; /**< Its request is the side's. The rest is only for --against. */
    struct stream stages;   /**< The builder's, which is passed on to the bench's own. */
    struct test_set tests;
};

struct bench_job {
    struct driver *driver;
    const struct bench_options *options;
    struct bench terms;
    const char *counter; /**< NULL unless instructions are a metric. */
    struct live_run live;
    struct bench_side sides[SIDES];
    struct checkout checkout;
    test_list new_tests; /**< In NEW's set they give way to those of the pairing. */
    struct pairing pairing;
    struct execution execution;
    struct rounds rounds;
};

/** Gives each side its request and its name. */
void bench_sides_init(struct bench_job *job, const struct request *request);

/** Reads both suites, and selects their tests. */
bool bench_sides_read(struct bench_job *job, struct error *err);

/** Checks out the commit, and finds out what can be known to fail before anything is built. */
bool bench_against_prepare(struct bench_job *job, struct error *err);

/** Emits the stages of both builds, and returns whether all succeeded. */
bool bench_against_build(struct bench_job *job);
