/* What the files of the engine share. Nothing outside engine/ includes it. */
#pragma once

#include "engine/engine.h"
#include "engine/late_findings.h"
#include "engine/recorder.h"
#include "engine/throttle.h"
#include "plan/batcher.h"
#include "plan/forecast.h"
#include "plan/heap.h"

struct slot {
    struct task task;
    size_t position;    /**< Of the test that runs; of a batch's first. */
    struct batch batch; /**< No cases, unless the turn is that of a group of cases. */
    bool is_busy;
    bool has_job; /**< The executor has yet to tell of its end, and so may be asked to cancel it. */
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
    struct batches *batches; /**< NULL if the work has none. */
    struct forecast forecast;
    struct slot *slots;
    struct heap free_slots;
    struct throttle throttle;
    bool holds_back;
    struct placed held; /**< If so: the next test to start, once the throttle admits it. */
    const char
        *last_ended; /**< The id of the test, or of a batch's first, that last left a slot. */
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
    return slot->position;
}

/** Whether its job has several results. */
static inline bool slot_has_batch(const struct slot *slot) {
    return slot->batch.cases.count > 1 || slot->batch.is_trial;
}

static inline const char *engine_node_name(const struct engine *engine, size_t node) {
    return engine->executor->nodes.items[node].name;
}

/* engine.c */

/** No more tests start, but, with `clean_up`, those that clean up. */
void engine_stop(struct engine *engine, const char *why, bool clean_up);
/** Fills in where and when the slot's attempt ran. */
void engine_stamp(struct engine *engine, const struct slot *slot, struct result *result);
/** Records the result of the slot's attempt, and starts another or frees the slot. */
void engine_end_attempt(struct engine *engine, struct slot *slot, struct result *result);

/** Records a test's last result, which the scheduler has yet to hear of. */
void engine_record(struct engine *engine, size_t position, struct result *result);

struct slot *engine_take_slot(struct engine *engine, const struct placed *placed);
void engine_start_attempt(struct engine *engine, struct slot *slot);
void engine_free_slot(struct engine *engine, struct slot *slot);

/* batches.c */

void batches_open(struct engine *engine);
/** Whether the test is of a group. Then its turns go to batches_take_turn(), and the jobs that
 *  come of those end in one of the three functions after that. */
bool batches_have(const struct engine *engine, size_t position);
void batches_take_turn(struct engine *engine, const struct placed *placed);
void batches_end_batch(struct engine *engine, struct slot *slot, struct result *result);
void batches_end_alone(struct engine *engine, struct slot *slot, struct result *result);
/** The node was lost on which a case ran alone. */
void batches_repeat_alone(struct engine *engine, struct slot *slot);
/** Makes the job of the slot's first test into that of the slot. */
void batches_describe_job(struct engine *engine, const struct slot *slot, struct job *job);
void batches_close(struct engine *engine);

/* holdings.c */

/** It lives in the scratch arena. */
struct holding engine_holding(struct engine *engine, const struct slot *slot);
capacity_list engine_capacities(const struct engine *engine);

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
