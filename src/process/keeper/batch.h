/* A job whose one program runs several cases: follows it from case to case, so that each has the
 * whole time limit and its own output, and then gives each a result. attempt.c has one for such a
 * job, and the supervisor calls it as output comes.
 *
 * The job's own result passes only if the program ended cleanly, its framework's record is whole,
 * and no case failed. In its `cases`, the status of each says:
 *   pass, skip   it ended so. That counts only if the case `is_batched`, and the job passed.
 *   fail         it is to blame for the job's failure.
 *   error        the batch cannot tell how it would end alone.
 *   not_run      it was not reached. */
#pragma once

#include "measure/frameworks/record.h"
#include "process/keeper/capture.h"

struct span {
    uint64_t offset;
    uint64_t length;
};

typedef LIST(struct span) span_list;

struct batched_case {
    /* From the marks in the output. Each rank may print them. */
    span_list output;
    bool shares_output; /**< Some of it may be another case's. */
    unsigned starts;
    unsigned ends;
    bool has_failed;
    double started; /**< Seconds into the job. */
    double ended;

    /* From the records. */
    struct recorded_case recorded;
    size_t records;
    size_t last_record;
};

struct batch_watch {
    struct arena *arena;
    const struct job *job;
    struct job whole; /**< What to run: the job, with what is expected of the program as a whole. */
    const struct framework *framework;
    struct batched_case *cases;
    struct table by_name;
    double start;
    double due; /**< When to look again, even if there is no more output. */

    uint64_t offset;  /**< Of the output that has yet to be read. */
    index_list open;  /**< The cases that have started and not ended. */
    span_list shared; /**< Output that belongs to no case, and is not the framework's. */
    size_t marked;    /**< Cases that have a mark, or are in the record so far. */
    double first_start;
    double last_end;
    double longest_gap;

    size_t records;
    bool has_stranger; /**< The records have a case that was not asked for. */
    bool has_cut_record;
};

/** Makes the folder for the records. Returns NULL if it cannot. The watch lives in `arena`. */
struct batch_watch *batch_begin(struct arena *arena, const struct job *job, struct error *err);

/** Returns whether the program has come to another case. */
bool batch_look(struct batch_watch *batch, struct capture *capture, double now);

/** Completes `result`, which so far says how the program ended, and removes the records. */
void batch_conclude(struct batch_watch *batch, struct capture *capture, struct result *result);

/* Between batch.c and batch_results.c. */

/** Reads all the output that is left, and the records. */
void batch_read_all(struct batch_watch *batch, struct capture *capture);
