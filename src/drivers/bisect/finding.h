/* What a step of `tare bisect` has found, and what that says of its commit. It is pure. */
#pragma once

#include "base/list.h"

enum finding_state {
    FINDING_FINE,
    FINDING_UNSURE,
    FINDING_WORSE,
};

/** One way in which one test can be worse: by a metric, or by failing. */
struct finding {
    const char *id;
    const char *metric; /**< As in a comparison; NULL for whether the test fails. */
    enum finding_state state;
    const char *text; /**< For people: "time +5.0%", or why it fails. */
    bool is_new;      /**< OLD does not have the test. */
    /* The interval of the loss, in which above 1 is worse. */
    double low;
    double high;
};

typedef LIST(struct finding) finding_list;

/** One bench of two commits. */
struct bisect_step {
    const char *old;
    const char *new;
    bool confirms;
    const char *run;      /**< The id under which it is stored, or NULL if it did not begin. */
    const char *obstacle; /**< Why it compared nothing, or not everything; or NULL. */
    finding_list findings;
};

enum step_verdict {
    STEP_GOOD,
    STEP_BAD,
    STEP_SKIPPED,
    STEP_INCONCLUSIVE,
};

const char *step_verdict_name(enum step_verdict verdict);

struct step_judgement {
    enum step_verdict verdict;
    const char *reason; /**< For people; NULL if there is nothing to add. */
};

finding_list finding_list_in_state(struct arena *arena, finding_list findings,
                                   enum finding_state state);

/** "solve: time +5.0%; mesh: exit code 1", or the first few of many. NULL for none. */
const char *finding_list_describe(struct arena *arena, finding_list findings);

/** Whether the step shows any of the `symptoms`, which are what is worse in BAD. */
struct step_judgement step_judge(struct arena *arena, const struct bisect_step *step,
                                 finding_list symptoms);

/** The symptoms that a commit does not account for, by the step that compares it with its parent:
 *  it does not show them, or it shows less than two thirds of the loss. */
finding_list step_unexplained(struct arena *arena, const struct bisect_step *step,
                              finding_list symptoms);
