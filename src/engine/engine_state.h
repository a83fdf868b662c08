/* What the files of the engine share. */
#pragma once

#include "engine/engine.h"
#include "engine/eviction.h"
#include "engine/late_findings.h"
#include "engine/recorder.h"
#include "plan/forecast.h"
#include "plan/heap.h"
#include "plan/placement.h"

struct slot {
    bool is_busy;
    struct lease *lease;     /**< On this machine. */
    struct placed placed;    /**< On this machine, only its assignment. */
    const struct test *test; /**< The assigned one, or what runs in its place. */
    unsigned attempt;
    double started;
    double slow_at;     /**< The age at which the attempt gets its next note. */
    bool began_late;    /**< The run was ending by then. */
    bool has_lost_rank; /**< It spans a node that is gone. */
    bool awaits_loss;   /**< It has failed with a node whose loss is yet to be told. */
    bool is_blameless;  /**< That node was gone before it started. */
};

struct engine {
    struct pool *pool;
    const struct work *work;
    const struct policy *policy;
    struct stream *stream;
    struct arena scratch; /**< Emptied at each turn of the loop. */
    struct recorder recorder;
    struct schedule *schedule;
    struct placement *placement; /**< Only with remote nodes. */
    struct forecast forecast;
    struct slot *slots;
    struct heap free_slots;
    unsigned cpus;
    late_tests late;
    struct eviction eviction;
    double start;
    int interrupts;
    bool ending;           /**< Running tests have been told to end. */
    const char *why_ended; /**< The reason for tests that do not get their turn; NULL so far. */
};

static inline const struct test *engine_test_at(const struct engine *engine, size_t position) {
    return engine->work->graph->tests.items[position];
}

/* engine.c */

/** No more tests start, but, with `clean_up`, those that clean up. */
void engine_stop(struct engine *engine, const char *why, bool clean_up);
/** Fills in where and when the slot's attempt ran. */
void engine_stamp(const struct engine *engine, size_t index, struct result *result);
/** Records the result of the slot's attempt, and starts another or frees the slot. */
void engine_end_attempt(struct engine *engine, size_t index, struct result *result);

/* engine_job.c */

struct job engine_describe_job(struct engine *engine, const struct slot *slot);

/* engine_progress.c */

/** Also notes the tests that have become slow. */
void engine_emit_progress(struct engine *engine, double now);

/* engine_remote.c */

void engine_start_remote(struct engine *engine, size_t index, struct job job);
/** Waits for the next news of the nodes, and acts on it. */
void engine_hear_remote(struct engine *engine, double deadline);
