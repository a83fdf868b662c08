/* Decides which cases of a group run together, and which of their results stand. The engine asks it
 * whenever a group has a slot, and tells it how each job ended. It has no I/O and no clock.
 *
 * - A result of a case that ran alone always stands.
 * - A result from a batch is a pass or a skip, from a batch that ended cleanly. It is held back
 *   until the samples of its family have agreed.
 * - A case that did not pass in a batch runs alone, and the others run in another batch. A batch
 *   that ends badly with no case to blame is halved.
 * - A sample that passes alone could not have disagreed, so it goes into no batch. One that does
 *   not is replaced by a case that has passed in one; and if it failed, it is also tried among
 *   cases that pass, to see whether they hide its failure.
 * - No case is ever in two jobs at once.
 *
 * A group is named by the position of any of its members. */
#pragma once

#include "model/result.h"
#include "plan/batch_groups.h"

struct batcher;

struct batch {
    index_list cases; /**< Their positions. A single one runs as it would without batches. */
    bool stops_early; /**< Running on after a failure would cost more than a new process. */
    bool is_trial;    /**< Of samples that have failed alone. It gives no results. */
    double expected_end;
};

/** `past_seconds` are those of the tests alone, by position. The arguments must outlive it. */
struct batcher *batcher_create(struct batch_plan *plan, size_t tests, const double *past_seconds);

/** Whether batcher_next() would give a job. */
bool batcher_has_job(const struct batcher *batcher, size_t member);

/** The group's next job, if there is one now. Each must be ended by one of the next three. */
bool batcher_next(struct batcher *batcher, size_t member, double now, struct batch *batch);

/** `result` is the batch's own. Its `cases` may be missing, as when its node was lost. */
void batcher_end_batch(struct batcher *batcher, const struct batch *batch,
                       const struct result *result);

/** `result` is the case's last, and may be marked `is_only_alone`. */
void batcher_end_alone(struct batcher *batcher, const struct batch *batch, struct result *result);

/** The case is to run alone again, as if it never had. */
void batcher_repeat_alone(struct batcher *batcher, const struct batch *batch);

/** The group gets no more jobs. Once its running ones have ended, each case with no result that
 *  stands gets this one. STATUS_NOT_RUN stops the whole family. */
void batcher_stop(struct batcher *batcher, size_t member, enum status status, struct cause cause);

/** Takes the next result that has come to stand, but for those of batcher_end_alone(). Call it
 *  after each of the calls above, before the memory of their results is reused. */
bool batcher_take(struct batcher *batcher, size_t *position, struct result *result);

/** Takes a case that has just shown that its program is not to be trusted. */
bool batcher_take_witness(struct batcher *batcher, size_t *position);

/** Takes a member of a group that may have a job now, or has become done. */
bool batcher_take_changed(struct batcher *batcher, size_t *member);

/** Whether all cases of the group have their results, and it needs no more jobs. */
bool batcher_is_done(const struct batcher *batcher, size_t member);

void batcher_destroy(struct batcher *batcher);
