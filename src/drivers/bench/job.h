/* One `tare bench`, as bench.c, sides.c and against.c share it. `tare bisect` runs one
 * for each step. */
#pragma once

#include "drivers/bench/checkout.h"
#include "drivers/bench/rounds.h"
#include "drivers/bench/user_tree.h"
#include "drivers/ci/builder.h"
#include "drivers/run/live_run.h"

struct bench_side {
    struct builder builder; /**< Its request is the side's. The rest is only for --against. */
    struct stream stages;   /**< The builder's, which is passed on to the bench's own. */
    struct test_set tests;
    bool is_built; /**< If it is so from the start, it is not built again. */
    bool was_tried;
};

struct bench_job {
    struct driver *driver;
    const struct bench_options *options;
    struct bench terms;
    const char *counter; /**< NULL unless instructions are a metric. */
    struct live_run live;
    struct bench_side sides[SIDES];
    struct checkout checkout;
    struct user_tree user_tree;
    /** Of a bisection, which has checked out both operands. It takes the place of the reports. */
    struct listener listener;
    test_list new_tests; /**< In NEW's set they give way to those of the pairing. */
    struct pairing pairing;
    struct execution execution;
    struct rounds rounds;
};

/** The request must outlive the job, which must not be moved. */
void bench_job_init(struct bench_job *job, struct driver *driver, const struct request *request);

/** Sees it through as a driver does, and releases it. */
bool bench_job_run(struct bench_job *job, struct error *err);

/** Gives each side its request and its name. */
void bench_sides_init(struct bench_job *job, const struct request *request);

/** Reads both suites, and selects their tests. */
bool bench_sides_read(struct bench_job *job, struct error *err);

/** Checks out the commit, and finds out what can be known to fail before anything is built. */
bool bench_against_prepare(struct bench_job *job, struct error *err);

/** Emits the stages of both builds, and returns whether all succeeded. */
bool bench_against_build(struct bench_job *job);
