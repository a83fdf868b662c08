/* What runs the engine's jobs: start one, cancel it, wait for news. The engine is its only caller.
 *
 * There are three: this machine's keepers (local/), workers on Slurm's nodes (slurm/), and a fake
 * in the unit tests. Each has `struct executor` as the first member of its own struct. */
#pragma once

#include "plan/placement.h"
#include "process/job.h"

/** A job's place in the run. It stays valid and unchanged until the job has ended or is lost. */
struct task {
    size_t slot; /**< No two running jobs have the same, and the lowest free one is used. */
    const struct test *test;
    struct placed placed;
    bool is_late; /**< The run was already ending when it started. */
};

enum news_kind {
    NEWS_RESULT, /**< The job in `slot` has ended with `result`. */
    /** It has failed while one of its nodes was gone, so that says nothing of its test. The news
     *  of that node comes too, before or after this. */
    NEWS_JOB_LOST,
    NEWS_NODE_LOST, /**< No news follows of the jobs that were started on `node`. */
};

struct news {
    enum news_kind kind;
    size_t slot;
    struct result result;

    size_t node;
    const char *why_lost;
    double heard_at;          /**< When the node last gave a sign of life. */
    const char *why_all_lost; /**< Set if every other node is gone too. */
};

struct executor {
    struct nodes nodes; /**< At least one. */

    /** Adds to `job` what its place calls for, using `arena`, and starts it. If it returns false,
     *  there will be no news of the job. */
    bool (*start)(struct executor *executor, const struct task *task, struct job *job,
                  struct arena *arena, struct error *err);

    /** Asks for the job to be ended: with its grace, or `at_once`. Its result still comes. */
    void (*cancel)(struct executor *executor, const struct task *task, bool at_once);

    /** Waits for the next news, which lives in `arena`. Returns false at `deadline`, and when an
     *  interrupt has come that interrupt_count() has not yet reported. */
    bool (*wait)(struct executor *executor, double deadline, struct arena *arena,
                 struct news *news);

    /** Called when the last job has ended, to give back what the jobs needed. */
    void (*finish)(struct executor *executor);
};
