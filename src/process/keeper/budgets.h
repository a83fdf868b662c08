/* Collects the readings for a step's budgets over its runs, and has them judged. attempt.c calls
 * it around each step. */
#pragma once

#include "model/budget_judge.h"
#include "process/keeper/capture.h"

struct budgets {
    struct arena *arena;
    budget_list judged;
    struct reading_list {
        struct reading *items;
        size_t count;
    } * readings; /**< For each of those. */
};

/** What distorts the time and the memory of the job, so that budgets on them are not judged: such
 *  as "valgrind"; or NULL. */
const char *budgets_distorted_by(const struct job *job);

/** Notes in `result` if budgets of the step are left unjudged. */
struct budgets budgets_begin(struct arena *arena, const struct job *job, const struct step *step,
                             struct result *result);

/** Adds the run that has just ended, whose output is the last in `capture`. */
void budgets_add_run(struct budgets *budgets, struct step_cost cost, struct capture *capture);

/** The step's verdict, given that of its last run. Makes `result` final if a budget was missed. */
struct verdict budgets_conclude(struct budgets *budgets, struct verdict verdict,
                                struct result *result);
