/* What the files of the batcher share. Nothing else includes it. */
#pragma once

#include "plan/batcher.h"

/** Positions, first in and first out. */
struct queue {
    index_list positions;
    size_t taken;
};

enum case_state {
    CASE_WAITING, /**< For any batch. */
    CASE_CLAIMED, /**< By a job that is queued or running. */
    CASE_HELD,
    CASE_DONE,
};

struct member {
    struct group *group;
    enum case_state state;
    double turn;               /**< Its place in the round of samples. */
    const struct result *held; /**< From a clean batch; it stays while the case is checked alone. */
    bool is_sample;
    bool was_blamed;   /**< For the failure of a batch. */
    bool has_passed;   /**< Alone or in a batch, and never failed in one. */
    bool awaits_trial; /**< It is a sample that has failed alone. */
};

struct family {
    LIST(struct group *) groups;
    size_t unchecked; /**< Groups whose samples have yet to agree. */
};

struct group {
    struct batch_group *plan;
    struct family *family;
    size_t waiting;
    size_t unfinished;
    struct queue alone;
    LIST(index_list) lots; /**< Batches whose cases are chosen already. */
    size_t lots_taken;
    index_list held; /**< Some may have moved on. */
    size_t running;
    double expected_ends; /**< The sum of those of the running jobs. */

    size_t open_samples;
    size_t owed_samples; /**< To be drawn from the passes that are held. */
    size_t untried;      /**< Members that await a trial. */
    size_t trials;
    bool is_on_trial; /**< One runs, with cases that might else be started meanwhile. */
    bool tries_singly;
    bool is_checked;
    double next_turn;

    size_t confirmed;
    size_t passes;     /**< Seen in batches, confirmed or not. */
    size_t spoilt;     /**< Batches that did not end cleanly. */
    size_t only_alone; /**< Cases that were blamed, and then passed. */
    bool has_any_pass; /**< Of a case alone. */
    bool has_given_up;
    bool is_stopped;
    struct result if_stopped;

    double fastest_alone; /**< Negative so far. */
    double seen_seconds;  /**< Of `seen_cases` in batches. */
    size_t seen_cases;
    double alone_seconds; /**< Of `alone_cases`; without the start, if the framework has told. */
    size_t alone_cases;
};

struct standing {
    size_t position;
    const struct result *result;
};

struct batcher {
    struct arena arena;
    struct batch_plan *plan;
    const double *past_seconds;
    struct member *members; /**< By position. */
    LIST(struct group *) groups;
    LIST(struct standing) standing;
    size_t standing_taken;
    struct queue witnesses;
    struct queue changed;
};

static inline size_t queue_length(const struct queue *queue) {
    return queue->positions.count - queue->taken;
}

static inline bool queue_take(struct queue *queue, size_t *position) {
    bool has_any = queue_length(queue) > 0;
    *position = has_any ? queue->positions.items[queue->taken++] : 0;
    return has_any;
}

/* batcher.c */

/** Has the case run alone, whatever its state. */
void batcher_queue_alone(struct batcher *batcher, size_t position);

/* batcher_forming.c */

/** The seconds that a process costs beside its cases, or more; negative if nothing is known. */
double batcher_startup(const struct group *group);
/** The seconds that these would take in a batch; 0 if nothing is known. */
double batcher_work(const struct batcher *batcher, const struct group *group, index_list cases);
/** Claims some of the waiting cases. */
index_list batcher_form(struct batcher *batcher, struct group *group, double now);
/** Samples that await a trial, and cases that pass. */
index_list batcher_form_trial(struct batcher *batcher, struct group *group);
/** Takes note of the times of a batch. */
void batcher_learn(struct batcher *batcher, const struct batch *batch, const struct result *result);
void batcher_learn_alone(struct batcher *batcher, size_t position, const struct result *result);

/* batcher_sample.c */

/** Queues the cases whose turn it is. */
void batcher_draw_sample(struct batcher *batcher, struct group *group);
/** Queues held passes in place of the samples that did not pass. */
void batcher_draw_owed(struct batcher *batcher, struct group *group);
