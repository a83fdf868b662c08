/* The pairs of one test that run under a counter of instructions: those that --metric instructions
 * compares, and the one that --explain adds. trial.c calls it. */
#pragma once

#include "drivers/bench/counting.h"
#include "drivers/bench/evidence.h"
#include "process/job.h"

/** Start with it zeroed. */
struct profiling {
    struct counting counting;
    struct instruction_count now[SIDES]; /**< Of the pair in hand. */
    bool has_tried;                      /**< To profile both sides. */
    function_changes functions;
    double ratio;        /**< Of NEW's profile to OLD's; 0 without them. */
    string_list notes;   /**< On the count. */
    const char *failure; /**< Why there are no profiles. */
};

/** Has the job run under `counter`, and gives it the time that this takes. */
void profiling_adjust(struct job *job, const char *counter, bool names_functions);

/** Copies the count of one side's run into `arena`, which must last until the pair ends. */
void profiling_take(struct profiling *profiling, struct arena *arena, enum side side,
                    const struct result *result);

/** Takes the functions of the pair, if it has any; and, if `is_compared`, its totals. */
void profiling_end_pair(struct profiling *profiling, struct standard *standard, bool is_compared);

/** NULL if no pair was compared. */
const struct comparison *profiling_comparison(const struct profiling *profiling,
                                              const struct standard *standard, const char *id,
                                              const char *counter);

/** Whether functions could account for the comparison. */
bool profiling_can_explain(const struct comparison *comparison);

/** Gives such a comparison the functions, or a note of why they do not account for it. */
void profiling_explain(const struct profiling *profiling, struct arena *arena,
                       struct comparison *comparison);
