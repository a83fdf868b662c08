/* The runner's side of the keepers: hands jobs to them and collects the results. The executors call
 * it for tests, and others for helper programs. */
#pragma once

#include "process/job.h"

struct pool;

/** A job that a keeper is working on. It is valid until its result has been returned. */
struct pool_job;

/** Call this before reading anything large: see fork_server.h. Also starts catching interrupts. */
struct pool *pool_open(struct error *err);

/** The same for a command that tare only stands in front of: see fork_server_start(). */
struct pool *pool_open_for_command(struct error *err);

/** Whether Ctrl-Z is to stop the pool's jobs with tare, and every clock. For one pool only. */
void pool_follow_stops(struct pool *pool, bool follows);

/** How many cores there are for jobs that ask for some; 0 if hwloc cannot tell. */
unsigned pool_count_cores(struct pool *pool, struct error *err);

/** How many jobs can run at once within the limit on descriptors, which this raises if it may. */
unsigned pool_capacity(void);

/** A descriptor that is readable when pool_wait() has something to do. */
int pool_descriptor(const struct pool *pool);

/** Starts `job`. `tag` comes back with its result. Returns NULL if there is no keeper to be had. */
struct pool_job *pool_start(struct pool *pool, const struct job *job, size_t tag,
                            struct error *err);

/** Asks for the job to be ended: with its grace, or `at_once`. Its result still comes. */
void pool_cancel(struct pool_job *pool_job, bool at_once);

/** Waits for the next result, which lives in `arena`. Returns false at `deadline`, and when an
 *  interrupt has come that interrupt_count() has not yet reported. */
bool pool_wait(struct pool *pool, double deadline, struct arena *arena, struct result *result,
               size_t *tag);

/** Something to call now and then while a job runs. */
struct ticker {
    void (*tick)(void *context);
    void *context;
};

/** Runs one job outside any test, while no other is running, and waits for it. An interrupt ends
 *  it. `ticker` may be zeroed. The result lives in `arena`. */
struct result pool_run_job(struct pool *pool, struct arena *arena, const struct job *job,
                           struct ticker ticker);

/** The same for one step, of whose output only the end is kept. */
struct result pool_run_step(struct pool *pool, struct arena *arena, const struct step *step,
                            double timeout);

/** Ends whatever is still running, waits for that, and frees the pool. */
void pool_close(struct pool *pool);
