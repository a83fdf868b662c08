/* Takes a set of tests through the engine, on the machines and devices that the request asks for.
 * For every driver that runs tests. */
#pragma once

#include "drivers/run/test_set.h"
#include "engine/engine.h"
#include "engine/local/local.h"
#include "engine/slurm/cluster.h"

/** A zeroed one can be destroyed. */
struct execution {
    struct driver *driver;
    const struct request *request;
    const struct test_set *tests;
    /* A driver may change these two before it runs them. */
    struct policy policy;
    struct work work;
    bool keeps_durations; /**< For the order of later runs. */

    struct local_executor local;
    struct cluster cluster;
};

/** Fails for what is wrong whatever the machine. The arguments must outlive the execution, which
 *  must not be moved. */
bool execution_init(struct execution *execution, struct driver *driver,
                    const struct request *request, const struct test_set *tests, struct error *err);

/** Settles the jobs and the devices. With --slurm it gets the nodes, which may take hours. */
bool execution_prepare(struct execution *execution, struct error *err);

/** Emits a result for each test. It may be called again. */
void execution_run(struct execution *execution, struct stream *stream);

void execution_destroy(struct execution *execution);

/** Parses a number of jobs: none, or an empty one, is every CPU, and 0 is no limit. */
bool execution_parse_jobs(const char *value, unsigned *jobs, struct error *err);
