/* One `tare bisect`, as bisect.c, step.c and summary.c share it. */
#pragma once

#include "drivers/answer.h"
#include "drivers/bench/user_tree.h"
#include "drivers/bisect/journal.h"
#include "drivers/bisect/range.h"

/** A work tree with its build folder. There are two, so that all but two builds are incremental. */
struct bisect_tree {
    const char *commit; /**< What it has checked out, or NULL. */
    const char *path;   /**< The counterpart there of the user's SOURCE. */
    bool is_built;
};

enum bisect_outcome {
    BISECT_UNFINISHED, /**< An error or a signal ended it. */
    BISECT_FOUND,
    BISECT_NOT_WORSE,
    BISECT_SPREAD,
    BISECT_AMBIGUOUS,
    BISECT_INCONCLUSIVE,
};

struct judged_step {
    struct bisect_step step;
    struct step_judgement judgement;
};

struct bisect_job {
    struct driver *driver;
    const struct request *request;
    const char *source; /**< As it was typed. */
    struct answer answer;
    struct checkout checkout;
    struct user_tree user_tree;
    struct bisect_tree trees[SIDES];
    struct commit_range range;
    struct journal journal;

    finding_list symptoms; /**< What is worse in BAD. */
    LIST(struct judged_step) steps;
    size_t builds;
    enum bisect_outcome outcome;
    const char *suspect;      /**< The commit that was last compared with its parent. */
    finding_list unexplained; /**< The symptoms that it does not account for. */
    const char *remark;       /**< More for the summary, or NULL. */
};

/** Puts a commit into one of the trees, unless it is there. */
bool bisect_check_out(struct bisect_job *job, size_t tree, const char *commit, struct error *err);

/** Builds and benches the step's commits, and completes it. A commit that cannot be built or read
 *  is the step's obstacle; what would keep any commit from being judged is a failure. */
bool bisect_take_step(struct bisect_job *job, struct bisect_step *step, struct error *err);

/** A commit's short id and its subject, made safe for the screen. */
const char *bisect_title(struct bisect_job *job, const char *commit);

void bisect_print_step(struct bisect_job *job, const struct judged_step *judged);

/** Writes the outcome into the answer, for people and as JSON. */
void bisect_sum_up(struct bisect_job *job);
