/* Starts the workers, and ends them. */
#include "engine/slurm/cluster.h"

#include "engine/eviction.h"
#include "engine/slurm/worker.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"

#include <stdlib.h>

static const double START_SECONDS = 600;

/* The job's own settings for tasks would multiply the worker, or ask one node for all the GPUs. */
static string_list srun_environment(struct cluster *cluster) {
    static const char *removed[] = {
        "SLURM_NTASKS",          "SLURM_NPROCS",        "SLURM_NTASKS_PER_NODE",
        "SLURM_NTASKS_PER_GPU",  "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK",
        "SLURM_TRES_PER_TASK",   "SLURM_GPUS",          "SLURM_GPUS_PER_TASK",
        "SLURM_GPU_BIND",        "SLURM_LABELIO",       "SLURM_UNBUFFEREDIO",
        "SLURM_EXACT",           "SLURM_EXCLUSIVE",     "SLURM_STDINMODE",
        "SLURM_STDOUTMODE",      "SLURM_STDERRMODE",    "SLURM_DISTRIBUTION",
        "SLURM_STEP_GPUS",       "SLURM_JOB_NUM_NODES", "SLURM_NNODES",
        "SLURM_GPUS_PER_SOCKET", "SLURM_CPUS_PER_GPU",  "SLURM_NTASKS_PER_TRES"};
    struct arena *arena = &cluster->links.arena;
    string_list environment = {0};
    strings_extend(arena, &environment, cluster->allocation.environment);
    strings_extend(arena, &environment, (string_list){removed, COUNT_OF(removed)});
    if (cluster->allocation.end_time) {
        strings_format(arena, &environment, EVICTION_VARIABLE "=%ju",
                       (uintmax_t)cluster->allocation.end_time);
    }
    if (getenv("SLURM_MPI_TYPE")) {
        strings_format(arena, &environment, "%s=%s", WORKER_MPI_TYPE, getenv("SLURM_MPI_TYPE"));
    }
    return environment;
}

/* A step for each node, so that each has streams of its own, and the loss of one ends no other. */
static bool start_workers(struct cluster *cluster, const struct cluster_request *request,
                          string_list worker, struct error *err) {
    struct arena *arena = &cluster->links.arena;
    struct step step = {.folder = path_absolute(arena, ".")};
    string_list environment = srun_environment(cluster);
    struct buffer greeting = {0};
    greeting_write(&request->greeting, &greeting);
    cluster->first_link = cluster->links.all.count;
    bool ok = true;
    for (size_t i = 0; ok && i < cluster->allocation.names.count; i++) {
        step.command = (string_list){0};
        STRINGS_ADD(arena, &step.command, "srun", "--nodes=1", "--ntasks=1", "--overlap",
                    "--mpi=none", "--export=ALL", "--cpu-bind=none", "--job-name=tare-worker");
        strings_format(arena, &step.command, "--nodelist=%s", cluster->allocation.names.items[i]);
        grants_ask(&cluster->allocation.grants, arena, (index_list){&i, 1}, &step.command);
        step.environment = mpi_srun_environment(arena, step.command, environment);
        strings_extend(arena, &step.command, worker);
        struct link *link = links_start(&cluster->links, step, false, err);
        ok = link != NULL;
        if (ok) {
            cluster->executor.nodes.count++;
            links_send(link, (struct line){TOPIC_HELLO, 0, buffer_slice(&greeting)});
        }
    }
    buffer_destroy(&greeting);
    return ok;
}

/** Counts the node off `waiting` if this is its reply. */
static bool hear_reply(struct cluster *cluster, struct link *link, size_t *waiting,
                       struct error *err) {
    size_t node = link->index - cluster->first_link;
    const char *name = cluster->allocation.names.items[node];
    struct reply *reply = &cluster->replies[node];
    for (struct line line; line_take(&link->reader, &line);) {
        if (line.topic == TOPIC_HELLO) {
            *reply = greeting_read_reply(&cluster->links.arena, line.payload);
            --*waiting;
        }
    }
    if (reply->unseen) {
        return FAIL(err,
                    "the node %s cannot see %s; the suites and the store (--state-dir) must be on "
                    "a file system that all the nodes share",
                    name, reply->unseen);
    }
    return link->pool_job || FAIL(err, "the worker on %s did not start%s\n%s", name,
                                  strstr(link->ending, "Unable to create step")
                                      ? ":"
                                      : "; tare itself must be at the same path on every node",
                                  link->ending);
}

static bool await_workers(struct cluster *cluster, struct error *err) {
    double deadline = clock_now() + START_SECONDS;
    for (size_t waiting = cluster->executor.nodes.count; waiting;) {
        struct link *link = links_take_news(&cluster->links);
        if (link && link->index >= cluster->first_link &&
            !hear_reply(cluster, link, &waiting, err)) {
            return false;
        }
        if (interrupt_count() || clock_now() > deadline) {
            return FAIL(err, "%s while waiting for %zu of the workers",
                        interrupt_count() ? "interrupted" : "10 minutes passed", waiting);
        }
        if (!link) {
            links_pump(&cluster->links, deadline);
        }
    }
    return true;
}

static bool find_self(struct arena *arena, string_list *worker, struct error *err) {
    const char *path = host_own_program(arena);
    const char *build = path ? greeting_build(arena, err) : NULL;
    STRINGS_ADD(arena, worker, path, "worker", build);
    return path ? build != NULL : FAIL_ERRNO(err, "cannot find tare's own executable");
}

bool cluster_open(struct cluster *cluster, const struct cluster_request *request,
                  struct error *err) {
    struct arena *arena = &cluster->links.arena;
    string_list worker = {0};
    if (!links_open(&cluster->links, err) || !find_self(arena, &worker, err)) {
        return false;
    }
    string_list holder = STRINGS(worker.items[0], worker.items[1], "--hold");
    if (!allocation_get(&cluster->allocation, &cluster->links, request->salloc, holder,
                        request->waiter, err)) {
        return false;
    }
    size_t count = cluster->allocation.names.count;
    /* Two pipes and a keeper each. */
    if (3 * count > pool_capacity()) {
        return FAIL(err, "%zu nodes need more open files than `ulimit -Hn` allows", count);
    }
    cluster->executor.nodes.items = ARENA_NEW(arena, struct cluster_node, count);
    cluster->replies = ARENA_NEW(arena, struct reply, count);
    cluster->is_reported = ARENA_NEW(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        cluster->executor.nodes.items[i] = (struct cluster_node){
            .name = cluster->allocation.names.items[i],
            .cpus = (unsigned)cluster->allocation.cpus.items[i],
            .slots = request->jobs ? request->jobs : (unsigned)cluster->allocation.cpus.items[i]};
    }
    cluster_connect(cluster);
    return start_workers(cluster, request, worker, err) && await_workers(cluster, err);
}

void cluster_close(struct cluster *cluster) {
    if (cluster->executor.finish) {
        cluster->executor.finish(&cluster->executor);
    }
    allocation_release(&cluster->allocation, &cluster->links);
    for (size_t i = 0; i < cluster->executor.nodes.count; i++) {
        resources_destroy(&cluster->executor.nodes.items[i].resources);
    }
    buffer_destroy(&cluster->payload);
    links_close(&cluster->links);
}
