/* One `tare ci`, as ci.c and continue.c share it. */
#pragma once

#include "drivers/ci/builder.h"
#include "drivers/run/live_run.h"

struct ci {
    struct driver *driver;
    struct builder builder; /**< Its request is the one that the others go by. */
    struct build build;
    struct live_run live;
    struct test_set tests;
    struct execution execution;
    bool resumes_tests; /**< They were planned before the first stage, as the rest of a run. */
};

/** Chooses the tests, with `resumed` as in test_set_choose(), and prepares their execution. */
bool ci_plan_tests(struct ci *ci, const struct recording *resumed, struct error *err);

/** Opens the log of the continued run again, or stores a new run. */
bool ci_begin(struct ci *ci, struct error *err);

/** Emits the start of the run, and what it has from before. */
void ci_start(struct ci *ci);
