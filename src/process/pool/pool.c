#include "process/pool/pool.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/poller.h"
#include "plan/cores.h"
#include "process/channel.h"
#include "process/keeper/fork_server.h"

#include <math.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* For the standard streams, the log, the reports and whatever tare has inherited. */
    SPARE_DESCRIPTORS = 32,
    MOST_JOBS = 1 << 16,
    HELPER_OUTPUT_LIMIT = 1 << 30,
};

static const double TICK_SECONDS = 0.1;

/** The link to one keeper, busy or not. */
struct pool_job {
    struct channel channel;
    bool busy;
    size_t tag;
    index_list cores; /**< Those that its job is pinned to. */
    TAILQ_ENTRY(pool_job) neighbours;
};

struct pool {
    struct fork_server server;
    int events;
    TAILQ_HEAD(, pool_job) keepers; /**< The idle ones come first. */
    struct arena arena;
    struct cores cores; /**< None until they are asked for. */
};

static struct pool *open_pool(bool hands_down, struct error *err) {
    struct fork_server server;
    if (!fork_server_start(&server, hands_down, err)) {
        return NULL;
    }
    struct pool *pool = memory_alloc(1, sizeof *pool);
    pool->server = server;
    pool->events = poller_open();
    TAILQ_INIT(&pool->keepers);
    bool ok =
        interrupt_catch(err) && (poller_add(pool->events, interrupt_fd(), POLLER_READABLE, NULL) ||
                                 FAIL_ERRNO(err, "cannot wait for events"));
    if (!ok) {
        pool_close(pool);
        return NULL;
    }
    return pool;
}

struct pool *pool_open(struct error *err) {
    return open_pool(false, err);
}

struct pool *pool_open_for_command(struct error *err) {
    return open_pool(true, err);
}

void pool_follow_stops(struct pool *pool, bool follows) {
    fork_server_follow_stops(&pool->server, follows);
}

unsigned pool_count_cores(struct pool *pool, struct error *err) {
    struct cores *cores = &pool->cores;
    if (!cores->all.count && topology_read(&pool->arena, &cores->all, err)) {
        cores->users = ARENA_NEW(&pool->arena, unsigned, cores->all.count);
    }
    return (unsigned)cores->all.count;
}

/** Chooses the job's cores, and tells it of them with memory from `arena`. */
static index_list pin(struct pool *pool, struct arena *arena, struct job *job) {
    index_list taken = {memory_alloc(job->cores, sizeof *taken.items), 0};
    cores_take(&pool->cores, job->cores, &taken);
    string_list numbers = {0};
    for (size_t i = 0; i < taken.count; i++) {
        const struct core *core = &pool->cores.all.items[taken.items[i]];
        strings_format(arena, &numbers, "%u", core->number);
        LIST_EXTEND(arena, &job->cpus, core->cpus);
    }
    string_list entries = {0};
    strings_extend(arena, &entries, job->sharing_environment);
    for (size_t i = 0; i < job->core_variables.count; i++) {
        strings_format(arena, &entries, "%s=%s", job->core_variables.items[i],
                       strings_join(arena, numbers, ","));
    }
    job->sharing_environment = entries;
    return taken;
}

static void unpin(struct pool *pool, index_list *cores) {
    cores_release(&pool->cores, cores);
    free(cores->items);
    cores->items = NULL;
}

/* The fork server keeps the old limit, so tests see the one that they would without tare. */
unsigned pool_capacity(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0) {
        limit.rlim_cur = limit.rlim_max;
    }
    rlim_t room = limit.rlim_cur > SPARE_DESCRIPTORS ? limit.rlim_cur - SPARE_DESCRIPTORS : 1;
    return room < MOST_JOBS ? (unsigned)room : MOST_JOBS;
}

int pool_descriptor(const struct pool *pool) {
    return pool->events;
}

static void remove_keeper(struct pool *pool, struct pool_job *keeper) {
    unpin(pool, &keeper->cores);
    poller_remove(pool->events, keeper->channel.fd);
    channel_close(&keeper->channel);
    TAILQ_REMOVE(&pool->keepers, keeper, neighbours);
    free(keeper);
}

static struct pool_job *add_keeper(struct pool *pool, bool on_terminal, struct error *err) {
    int fd = fork_server_make_keeper(&pool->server, on_terminal, err);
    if (fd < 0) {
        return NULL;
    }
    struct pool_job *keeper = memory_alloc(1, sizeof *keeper);
    keeper->channel.fd = fd;
    TAILQ_INSERT_HEAD(&pool->keepers, keeper, neighbours);
    if (!poller_add(pool->events, fd, POLLER_READABLE, keeper)) {
        error_set_errno(err, "cannot wait for the process that would run it");
        remove_keeper(pool, keeper);
        return NULL;
    }
    return keeper;
}

static struct pool_job *send_job(struct pool *pool, const struct message *message,
                                 struct error *err) {
    const struct job *job = &message->job;
    struct pool_job *keeper = TAILQ_FIRST(&pool->keepers);
    /* If a keeper has died, the failure shows when pool_wait() reads the end of its stream. */
    if (!keeper || keeper->busy || job->on_terminal || !channel_send(&keeper->channel, message)) {
        keeper = add_keeper(pool, job->on_terminal, err);
        if (!keeper) {
            return NULL;
        }
        channel_send(&keeper->channel, message);
    }
    keeper->busy = true;
    TAILQ_REMOVE(&pool->keepers, keeper, neighbours);
    TAILQ_INSERT_TAIL(&pool->keepers, keeper, neighbours);
    return keeper;
}

struct pool_job *pool_start(struct pool *pool, const struct job *job, size_t tag,
                            struct error *err) {
    if (job->cores && !pool_count_cores(pool, err)) {
        return NULL;
    }
    struct arena arena = {0};
    struct message message = {.kind = MESSAGE_JOB, .job = *job};
    index_list cores = job->cores ? pin(pool, &arena, &message.job) : (index_list){0};
    struct pool_job *keeper = send_job(pool, &message, err);
    if (keeper) {
        keeper->tag = tag;
        keeper->cores = cores;
    } else {
        unpin(pool, &cores);
    }
    arena_destroy(&arena);
    return keeper;
}

void pool_cancel(struct pool_job *pool_job, bool at_once) {
    channel_send(&pool_job->channel,
                 &(struct message){.kind = at_once ? MESSAGE_KILL : MESSAGE_CANCEL});
}

/** Reads from a keeper that has something to say. Returns true if that ends its job. */
static bool hear(struct pool *pool, struct pool_job *keeper, struct arena *arena,
                 struct result *result) {
    struct message message;
    if (!channel_receive(&keeper->channel)) {
        bool was_busy = keeper->busy;
        remove_keeper(pool, keeper);
        *result = result_of_cause(arena, STATUS_ERROR, (struct cause){.kind = CAUSE_KEEPER_KILLED});
        return was_busy;
    }
    if (!channel_take(&keeper->channel, arena, &message)) {
        return false;
    }
    *result = message.result;
    if (message.retires) {
        remove_keeper(pool, keeper);
    } else {
        keeper->busy = false;
        unpin(pool, &keeper->cores);
        TAILQ_REMOVE(&pool->keepers, keeper, neighbours);
        TAILQ_INSERT_HEAD(&pool->keepers, keeper, neighbours);
    }
    return true;
}

bool pool_wait(struct pool *pool, double deadline, struct arena *arena, struct result *result,
               size_t *tag) {
    for (;;) {
        struct poller_event event;
        if (!poller_wait(pool->events, deadline, &event, 1) || !event.owner) {
            return false;
        }
        struct pool_job *keeper = event.owner;
        *tag = keeper->tag;
        if (hear(pool, keeper, arena, result)) {
            return true;
        }
    }
}

struct result pool_run_job(struct pool *pool, struct arena *arena, const struct job *job,
                           struct ticker ticker) {
    int interrupts = interrupt_count();
    struct error err;
    struct pool_job *pool_job = pool_start(pool, job, 0, &err);
    if (!pool_job) {
        return result_of_cause(arena, STATUS_ERROR,
                               cause_of_message(arena, CAUSE_SYSTEM, err.message));
    }
    struct result result;
    size_t tag = 0;
    while (!pool_wait(pool, ticker.tick ? clock_now() + TICK_SECONDS : INFINITY, arena, &result,
                      &tag)) {
        if (interrupt_count() > interrupts) {
            interrupts = interrupt_count();
            pool_cancel(pool_job, interrupts > 1);
        }
        if (ticker.tick) {
            ticker.tick(ticker.context);
        }
    }
    return result;
}

struct result pool_run_step(struct pool *pool, struct arena *arena, const struct step *step,
                            double timeout) {
    struct step only = *step;
    struct job job = {
        .steps = {&only, 1},
        .limit = {.seconds = timeout},
        .max_output = HELPER_OUTPUT_LIMIT,
        .output_folder = file_temporary_folder(),
    };
    return pool_run_job(pool, arena, &job, (struct ticker){0});
}

void pool_close(struct pool *pool) {
    for (struct pool_job *keeper = TAILQ_FIRST(&pool->keepers), *next; keeper; keeper = next) {
        next = TAILQ_NEXT(keeper, neighbours);
        remove_keeper(pool, keeper);
    }
    close(pool->events);
    fork_server_stop(&pool->server);
    arena_destroy(&pool->arena);
    free(pool);
}
