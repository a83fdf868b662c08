/* What the files of the engine share. Nothing outside engine/ includes it. */
#pragma once

#include "engine/engine.h"
#include "engine/late_findings.h"
#include "engine/recorder.h"
#include "engine/throttle.h"
#include "plan/forecast.h"
#include "plan/heap.h"

struct slot {
    struct task task;
    bool is_busy;
    unsigned attempt;
    double started;
    double slow_at;     /**< The age at which the attempt gets its next note. */
    bool has_lost_rank; /**< It spans a node that is gone. */
    bool awaits_loss;   /**< It has failed with a node whose loss is yet to be told. */
    bool is_blameless;  /**< That node was gone before it started. */
};

struct engine {
    struct executor *executor;
    const struct work *work;
    const struct policy *policy;
    struct stream *stream;
    struct arena scratch; /**< Emptied at each turn of the loop. */
    struct recorder recorder;
    struct placement *placement;
    struct forecast forecast;
    struct slot *slots;
    struct heap free_slots;
    struct throttle throttle;
    bool holds_back;
    struct placed held; /**< If so: the next test to start, once the throttle admits it. */
    late_tests late;
    double start;
    int interrupts;
    bool ending;           /**< Running tests have been told to end. */
    const char *why_ended; /**< The reason for tests that do not get their turn; NULL so far. */
};

static inline const struct test *engine_test_at(const struct engine *engine, size_t position) {
    return engine->work->graph->tests.items[position];
}

static inline size_t slot_position(const struct slot *slot) {
    return slot->task.placed.assignment.position;
}

static inline const char *engine_node_name(const struct engine *engine, size_t node) {
    return engine->executor->nodes.items[node].name;
}

/* engine.c */

/** No more tests start, but, with `clean_up`, those that clean up. */
void engine_stop(struct engine *engine, const char *why, bool clean_up);
/** Fills in where and when the slot's attempt ran. */
void engine_stamp(const struct engine *engine, const struct slot *slot, struct result *result);
/** Records the result of the slot's attempt, and starts another or frees the slot. */
void engine_end_attempt(struct engine *engine, struct slot *slot, struct result *result);

void engine_free_slot(struct engine *engine, struct slot *slot);

/* jobs.c */

struct job engine_describe_job(struct engine *engine, const struct slot *slot);

/* progress.c */

/** Also notes the tests that have become slow. */
void engine_emit_progress(struct engine *engine, double now);

/* lost_nodes.c */

/** Acts on NEWS_NODE_LOST. */
void engine_lose_node(struct engine *engine, const struct news *news);
/** Acts on NEWS_JOB_LOST. */
void engine_lose_job(struct engine *engine, struct slot *slot);
