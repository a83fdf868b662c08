/* The executor that runs jobs on this machine, through a pool of keepers. A driver makes it, and
 * hands it to the engine, as often as it likes. */
#pragma once

#include "engine/eviction.h"
#include "engine/executor.h"
#include "process/pool/pool.h"

struct local_executor {
    struct executor executor;
    struct cluster_node node; /**< The driver fills in its resources, and destroys them. */
    struct pool *pool;
    struct eviction eviction;
    unsigned cpus;
    unsigned running;
    struct arena arena;
    LIST(struct local_job) jobs; /**< By slot. */
};

/** `host` must outlive the executor, which must not be moved. */
void local_executor_init(struct local_executor *local, struct pool *pool, unsigned jobs,
                         const char *host);
