#include "engine/local/local.h"

#include "os/host.h"

struct local_job {
    struct pool_job *pool_job;
    bool is_late;
};

static bool start(struct executor *executor, const struct task *task, struct job *job,
                  struct arena *arena, struct error *err) {
    struct local_executor *local = (struct local_executor *)executor;
    (void)arena;
    while (local->jobs.count <= task->slot) {
        LIST_PUSH(&local->arena, &local->jobs, (struct local_job){0});
    }
    /* A thousand tests, each sampled at half a percent of a core, would leave a small machine no
     * time for anything else. */
    job->crowding = (local->running + 1) / (2.0 * local->cpus);
    struct pool_job *pool_job = pool_start(local->pool, job, task->slot, err);
    local->jobs.items[task->slot] = (struct local_job){pool_job, task->is_late};
    local->running += pool_job != NULL;
    return pool_job != NULL;
}

static void cancel(struct executor *executor, const struct task *task, bool at_once) {
    pool_cancel(((struct local_executor *)executor)->jobs.items[task->slot].pool_job, at_once);
}

static bool await_result(struct executor *executor, double deadline, struct arena *arena,
                         struct news *news) {
    struct local_executor *local = (struct local_executor *)executor;
    struct result *result = &news->result;
    if (!pool_wait(local->pool, deadline, arena, result, &news->slot)) {
        return false;
    }
    news->kind = NEWS_RESULT;
    local->running--;
    if (!local->jobs.items[news->slot].is_late && result->status != STATUS_NOT_RUN &&
        eviction_has_come(&local->eviction, result)) {
        result_settle(arena, result, STATUS_NOT_RUN, (struct cause){.kind = CAUSE_INTERRUPTED});
        result->is_final = true;
    }
    return true;
}

static void finish(struct executor *executor) {
    struct local_executor *local = (struct local_executor *)executor;
    arena_destroy(&local->arena);
    memset(&local->jobs, 0, sizeof local->jobs);
}

void local_executor_init(struct local_executor *local, struct pool *pool, unsigned jobs,
                         const char *host) {
    *local = (struct local_executor){
        .executor = {{.items = &local->node, .count = 1, .is_one_machine = true},
                     start,
                     cancel,
                     await_result,
                     finish},
        .node = {.name = host, .slots = jobs},
        .pool = pool,
        .eviction = eviction_watch(),
        .cpus = host_cpu_count(),
    };
}
