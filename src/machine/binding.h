/* Keeps tests that run side by side off each other's cores. Open MPI and OpenMP both bind to the
 * first cores that they see, so a test either gets cores of its own or has its binding turned off.
 * The drivers settle which, and the engine tells each job. */
#pragma once

#include "model/catalog.h"
#include "process/job.h"

/** What is done for a test, as bits of `needs.binding`. */
enum binding_change {
    BINDING_MPI_OFF = 1,
    BINDING_OPENMP_OFF = 2,
    BINDING_MPI_CONFINED = 4, /**< Open MPI binds, and is told which cores the test has. */
};

/** As a number of cores: the tests run on other machines. */
#define BINDING_CORES_UNKNOWN UINT32_MAX

/** Sets `needs.cores` and `needs.binding`, for a run with `jobs` slots. `count_cores` is called
 *  only for a test that might be pinned, and returns 0 if none can be. */
void binding_settle(test_list tests, unsigned jobs, unsigned (*count_cores)(void *context),
                    void *context);

/** Adds to `job` what was settled for `test`. */
void binding_describe(struct arena *arena, const struct test *test, struct job *job);
