#include "engine/slurm/worker.h"

#include "engine/eviction.h"
#include "engine/slurm/greeting.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "process/channel.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* A node that Slurm has given up on tells its tasks nothing. tare pings every few seconds. */
static const double LONGEST_SILENCE = 600;

struct running {
    struct pool_job *pool_job; /**< NULL for a free entry. */
    size_t tag;
};

struct worker {
    struct arena arena;
    struct arena scratch;
    struct pool *pool;
    struct line_reader reader;
    struct buffer payload;
    struct buffer out;
    LIST(struct running) running;
    struct eviction eviction;
    double deadline;
    bool is_done;
};

/* Tests are to find the job's environment, as in a batch script, and not that of a step with one
 * task: in that, an MPI program takes itself for a rank, and srun and mpirun for their limits. */
static void leave_step(void) {
    static const char *const of_step[] = {
        "SLURM_STEP_ID",        "SLURM_STEPID",           "SLURM_STEP_NODELIST",
        "SLURM_STEP_NUM_NODES", "SLURM_STEP_NUM_TASKS",   "SLURM_STEP_TASKS_PER_NODE",
        "SLURM_NTASKS",         "SLURM_NPROCS",           "SLURM_NNODES",
        "SLURM_DISTRIBUTION",   "SLURM_CPU_BIND",         "SLURM_CPU_BIND_TYPE",
        "SLURM_CPU_BIND_LIST",  "SLURM_CPU_BIND_VERBOSE", "SLURM_JOB_NAME"};
    for (size_t i = 0; i < COUNT_OF(of_step); i++) {
        unsetenv(of_step[i]);
    }
    const char *mpi = getenv(WORKER_MPI_TYPE);
    if (mpi) {
        setenv("SLURM_MPI_TYPE", mpi, 1);
    } else {
        unsetenv("SLURM_MPI_TYPE");
    }
    unsetenv(WORKER_MPI_TYPE);
    /* A test's own srun would wait for the worker's CPUs, and its mpirun leave the node. */
    setenv("SLURM_OVERLAP", "1", 0);
    setenv("OMPI_MCA_ras", "^slurm", 0);
    setenv("OMPI_MCA_plm", "^slurm", 0);
}

static void say(struct worker *worker, enum line_topic topic, size_t tag) {
    worker->out.length = 0;
    line_write(&worker->out, (struct line){topic, tag, buffer_slice(&worker->payload)});
    worker->payload.length = 0;
    worker->is_done |= !file_write_all(STDOUT_FILENO, buffer_slice(&worker->out));
}

static void say_result(struct worker *worker, size_t tag, const struct result *result) {
    channel_encode(&worker->payload, &(struct message){.kind = MESSAGE_RESULT, .result = *result});
    say(worker, TOPIC_RESULT, tag);
}

static void answer_greeting(struct worker *worker, struct slice payload) {
    struct greeting greeting = greeting_read(&worker->scratch, payload);
    struct reply reply = {0};
    for (size_t i = 0; i < greeting.paths.count && !reply.unseen; i++) {
        reply.unseen = path_exists(greeting.paths.items[i]) ? NULL : greeting.paths.items[i];
    }
    /* Without cgroups a node shows all its GPUs, also those of other people's jobs. */
    if (!getenv("SLURM_STEP_GPUS") && !greeting.gpus.names.count) {
        reply.why_no_gpus = "Slurm granted the job none there";
    } else if (greeting.wants_gpus) {
        reply.gpus = gpus_find(worker->pool, &worker->scratch, &greeting.gpus, &reply.why_no_gpus);
    }
    greeting_write_reply(&reply, &worker->payload);
    say(worker, TOPIC_HELLO, 0);
}

static void start_job(struct worker *worker, struct line line) {
    struct message message;
    channel_decode(line.payload, &worker->scratch, &message);
    size_t entry = 0;
    while (entry < worker->running.count && worker->running.items[entry].pool_job) {
        entry++;
    }
    if (entry == worker->running.count) {
        LIST_PUSH(&worker->arena, &worker->running, (struct running){0});
    }
    struct error err;
    struct pool_job *pool_job = pool_start(worker->pool, &message.job, entry, &err);
    worker->running.items[entry] = (struct running){pool_job, line.tag};
    if (!pool_job) {
        struct result result =
            result_of_cause(&worker->scratch, STATUS_ERROR,
                            cause_of_message(&worker->scratch, CAUSE_SYSTEM, err.message));
        say_result(worker, line.tag, &result);
    }
}

static void obey(struct worker *worker, struct line line) {
    if (line.topic == TOPIC_JOB || isfinite(worker->deadline)) {
        worker->deadline = clock_now() + LONGEST_SILENCE;
    }
    if (line.topic == TOPIC_HELLO) {
        answer_greeting(worker, line.payload);
    } else if (line.topic == TOPIC_JOB) {
        start_job(worker, line);
    } else if (line.topic == TOPIC_PING) {
        say(worker, TOPIC_PING, 0);
    } else if (line.topic == TOPIC_CANCEL || line.topic == TOPIC_KILL) {
        for (size_t i = 0; i < worker->running.count; i++) {
            if (worker->running.items[i].pool_job && worker->running.items[i].tag == line.tag) {
                pool_cancel(worker->running.items[i].pool_job, line.topic == TOPIC_KILL);
            }
        }
    } else {
        worker->is_done = true;
    }
}

static void hear_tare(struct worker *worker) {
    ssize_t count = line_receive(&worker->reader, STDIN_FILENO);
    worker->is_done |= count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    for (struct line line; !worker->is_done && line_take(&worker->reader, &line);) {
        obey(worker, line);
    }
}

/* A test that Slurm ended with its job gets no result, so it runs again on --resume. */
static void hear_keepers(struct worker *worker) {
    struct result result;
    size_t entry = 0;
    while (pool_wait(worker->pool, 0, &worker->scratch, &result, &entry) &&
           !eviction_has_come(&worker->eviction, &result) && !interrupt_signal()) {
        worker->running.items[entry].pool_job = NULL;
        say_result(worker, worker->running.items[entry].tag, &result);
    }
}

static void worker_destroy(struct worker *worker) {
    buffer_destroy(&worker->reader.bytes);
    buffer_destroy(&worker->payload);
    buffer_destroy(&worker->out);
    arena_destroy(&worker->scratch);
    arena_destroy(&worker->arena);
}

bool worker_serve(struct error *err) {
    leave_step();
    struct worker worker = {
        .pool = pool_open(err), .eviction = eviction_watch(), .deadline = INFINITY};
    if (!worker.pool) {
        return false;
    }
    pool_capacity();
    while (!worker.is_done && !interrupt_signal()) {
        struct pollfd polled[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                                  {.fd = pool_descriptor(worker.pool), .events = POLLIN}};
        worker.is_done = poll(polled, 2, clock_poll_timeout(worker.deadline)) == 0;
        if (polled[1].revents) {
            hear_keepers(&worker);
        }
        if (polled[0].revents) {
            hear_tare(&worker);
        }
        arena_reset(&worker.scratch);
    }
    pool_close(worker.pool);
    worker_destroy(&worker);
    return !interrupt_signal() || FAIL(err, "the worker was told to end, by a signal");
}

bool worker_hold(struct error *err) {
    struct worker worker = {0};
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, "SLURM_", strlen("SLURM_")) == 0) {
            buffer_append(&worker.payload, *entry, strlen(*entry) + 1);
        }
    }
    say(&worker, TOPIC_HELLO, 0);
    bool ok = !worker.is_done || FAIL_ERRNO(err, "cannot write to standard output");
    while (ok && line_receive(&worker.reader, STDIN_FILENO) < 0 && errno == EINTR) {
    }
    worker_destroy(&worker);
    return ok;
}
