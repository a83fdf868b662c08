#include "drivers/run/slurm.h"

#include "drivers/run/devices.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/store.h"

#include <unistd.h>

enum {
    SLURM_MOST_SLOTS = 4 * 1000 * 1000
};

/* A folder such as /tmp is on every node, and is another one on each. So the nodes are asked for a
 * file that has just been made. */
static bool list_paths(const struct execution *execution, const char **token, string_list *paths,
                       struct error *err) {
    struct arena *arena = &execution->driver->arena;
    const struct catalog *catalog = &execution->tests->catalog;
    const char *store = execution->driver->store;
    for (size_t i = 0; i < catalog->suites.count; i++) {
        if (path_exists(catalog->suites.items[i]->folder)) {
            LIST_PUSH(arena, paths, catalog->suites.items[i]->folder);
        }
    }
    *token =
        arena_format(arena, "%s/runs/seen-from-%s-%d", store, store_host(arena), (int)getpid());
    LIST_PUSH(arena, paths, *token);
    return store_create(arena, store, err) && file_write(*token, slice_of(""), err);
}

static bool give_devices(struct execution *execution, const struct device_plan *plan,
                         struct error *err) {
    struct cluster *cluster = &execution->cluster;
    struct nodes *nodes = &cluster->executor.nodes;
    bool found_any = false;
    for (size_t i = 0; i < nodes->count; i++) {
        devices_give(plan, cluster->replies[i].gpus, cluster->replies[i].why_no_gpus,
                     &nodes->items[i].resources);
        found_any = found_any || cluster->replies[i].gpus.count;
    }
    return devices_settle(execution, plan, found_any, cluster->replies[0].why_no_gpus, err);
}

static bool count_slots(const struct nodes *nodes, unsigned *jobs, struct error *err) {
    uint64_t slots = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        slots += nodes->items[i].slots;
    }
    *jobs = (unsigned)slots;
    return slots <= SLURM_MOST_SLOTS ||
           FAIL(err, "%ju slots in all are more than the limit of %d; lower -j", (uintmax_t)slots,
                SLURM_MOST_SLOTS);
}

bool slurm_prepare(struct execution *execution, struct error *err) {
    struct driver *driver = execution->driver;
    const struct request *request = execution->request;
    struct cluster *cluster = &execution->cluster;
    test_list tests = execution->tests->graph.tests;
    struct device_plan plan;
    if (request->policy.debugger.count) {
        return FAIL(err, "a test under --debugger stays on one machine");
    }
    if (!devices_plan(execution, &plan, err)) {
        return false;
    }
    if (plan.has_file && !plan.path) {
        return FAIL(err, "a test generates the resource file, which cannot describe several nodes");
    }
    if (mpi_is_wanted(tests)) {
        cluster->launcher = mpi_find(driver->pool, &driver->arena, request->launcher, true);
        mpi_settle(&driver->arena, tests, &cluster->launcher, request->gpus.skips_unavailable);
        mpi_try_launchers(driver->pool, &driver->arena, tests);
    }
    struct cluster_request wanted = {
        .salloc = request->slurm.asks ? &request->slurm.words : NULL,
        .jobs = request->policy.jobs,
        .greeting = {.wants_gpus = plan.wants_gpus, .gpus = plan.options},
        .waiter = {driver->tell},
    };
    const char *token = NULL;
    bool ok = list_paths(execution, &token, &wanted.greeting.paths, err) &&
              cluster_open(cluster, &wanted, err);
    unlink(token);
    return ok && give_devices(execution, &plan, err) &&
           count_slots(&cluster->executor.nodes, &execution->policy.jobs, err);
}
