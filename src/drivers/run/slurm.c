#include "drivers/run/slurm.h"

#include "cli/command.h"
#include "drivers/run/devices.h"
#include "machine/gpu_needs.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/store.h"

#include <unistd.h>

enum {
    SLURM_MOST_SLOTS = 4 * 1000 * 1000
};

static bool check_fit(const struct session *session, const char **path, bool *has_file,
                      struct error *err) {
    if (session->settings.policy.debugger.count) {
        return FAIL(err, "a test under --debugger stays on one machine");
    }
    return devices_find_file(session, path, has_file, err) &&
           (*path || !*has_file ||
            FAIL(err, "a test generates the resource file, which cannot describe several nodes"));
}

/* A folder such as /tmp is on every node, and is another one on each. So the nodes are asked for a
 * file that has just been made. */
static bool list_paths(struct session *session, const char **token, string_list *paths,
                       struct error *err) {
    struct arena *arena = &session->arena;
    for (size_t i = 0; i < session->catalog.suites.count; i++) {
        if (path_exists(session->catalog.suites.items[i]->folder)) {
            LIST_PUSH(arena, paths, session->catalog.suites.items[i]->folder);
        }
    }
    *token = arena_format(arena, "%s/runs/seen-from-%s-%d", session->store, store_host(arena),
                          (int)getpid());
    LIST_PUSH(arena, paths, *token);
    return store_create(arena, session->store, err) && file_write(*token, slice_of(""), err);
}

static void give_devices(struct session *session, struct cluster *cluster, const char *path,
                         device_list of_file) {
    const struct gpu_options *options = &session->settings.gpus;
    struct nodes *nodes = &cluster->executor.nodes;
    enum gpu_supply supply = path ? SUPPLY_FILE : SUPPLY_NONE;
    for (size_t i = 0; i < nodes->count; i++) {
        struct resources *resources = &nodes->items[i].resources;
        resources_init(resources, path ? of_file : cluster->replies[i].gpus);
        resources->why_none = cluster->replies[i].why_no_gpus;
        resources->skips_unavailable = options->skips_unavailable;
        supply = !path && resources->devices.count ? SUPPLY_FOUND : supply;
    }
    size_t ignored = gpu_needs_settle(&session->arena, session->graph.tests, options, supply);
    devices_warn_of_ignored(&session->arena, ignored, cluster->replies[0].why_no_gpus);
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

static bool prepare(struct session *session, struct cluster *cluster, struct error *err) {
    struct arena *arena = &session->arena;
    struct settings *settings = &session->settings;
    test_list tests = session->graph.tests;
    const char *path = NULL;
    bool has_file = false;
    device_list of_file = {0};
    if (!check_fit(session, &path, &has_file, err) ||
        (path && !devices_read(arena, path, &of_file, err))) {
        return false;
    }
    if (mpi_is_wanted(tests)) {
        cluster->launcher = mpi_find(session->pool, arena, settings->launcher, true);
        mpi_settle(arena, tests, &cluster->launcher, settings->gpus.skips_unavailable);
        mpi_try_launchers(session->pool, arena, tests);
    }
    devices_warn_of_options(&settings->gpus, has_file);
    settings->gpus.timeout_scale = settings->policy.timeout_scale;
    struct cluster_request request = {
        .salloc = settings->slurm.asks ? &settings->slurm.words : NULL,
        .jobs = settings->policy.jobs,
        .greeting = {.wants_gpus = !path && gpu_needs_any(tests, &settings->gpus),
                     .gpus = settings->gpus},
        .waiter = {command_tell},
    };
    const char *token = NULL;
    bool ok = list_paths(session, &token, &request.greeting.paths, err) &&
              cluster_open(cluster, &request, err);
    unlink(token);
    if (ok) {
        give_devices(session, cluster, path, of_file);
    }
    return ok && count_slots(&cluster->executor.nodes, &settings->policy.jobs, err);
}

bool slurm_prepare(struct session *session, struct cluster *cluster, struct error *err) {
    return prepare(session, cluster, err) || FAIL_AT(err, "--slurm");
}
