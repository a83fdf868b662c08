#include "process/keeper/budgets.h"

#include "process/keeper/artifacts.h"

const char *budgets_distorted_by(const struct job *job) {
    const struct instrument_choice *choice = &job->instruments;
    return job->is_debugged    ? "a debugger"
           : choice->memcheck  ? choice->memcheck
           : choice->sanitizer ? "a sanitizer"
           : choice->profile   ? "a profiler"
           : choice->counter   ? "a count of instructions"
                               : NULL;
}

struct budgets budgets_begin(struct arena *arena, const struct job *job, const struct step *step,
                             struct result *result) {
    struct budgets budgets = {.arena = arena};
    const char *distortion = budgets_distorted_by(job);
    for (size_t i = 0; i < step->budgets.count; i++) {
        /* A debugger has the output too. */
        if (!distortion || (step->budgets.items[i].metric == METRIC_PRINTED && !job->is_debugged)) {
            LIST_PUSH(arena, &budgets.judged, step->budgets.items[i]);
        }
    }
    if (budgets.judged.count < step->budgets.count) {
        const char *note = arena_format(arena, "its budgets %sare not judged under %s",
                                        job->is_debugged ? "" : "on time and memory ", distortion);
        if (!strings_contain(result->notes, note)) {
            LIST_PUSH(arena, &result->notes, note);
        }
    }
    budgets.readings = ARENA_NEW(arena, struct reading_list, budgets.judged.count);
    return budgets;
}

void budgets_add_run(struct budgets *budgets, struct step_cost cost, struct capture *capture) {
    if (!budgets->judged.count) {
        return;
    }
    struct arena arena = {0};
    struct artifacts artifacts = {0};
    artifacts_read_tags(&artifacts, &arena, capture);
    cost.printed = artifacts.measurements;
    cost.printed_more = artifacts.is_cut;
    for (size_t i = 0; i < budgets->judged.count; i++) {
        LIST_PUSH(budgets->arena, &budgets->readings[i],
                  budget_read(budgets->arena, &budgets->judged.items[i], &cost));
    }
    arena_destroy(&arena);
}

/** Whether a run that went wrong had by then spent more than the budget, as in a time-out. */
static bool is_overspent(const struct budget *budget, struct reading_list readings) {
    const struct reading *last = &readings.items[readings.count - 1];
    return budget->metric != METRIC_PRINTED && !budget->is_floor && !last->missing &&
           last->value >= budget->limit;
}

static void add_miss(struct arena *arena, struct cause *first, const struct cause *another) {
    first->subject = arena_format(arena, "%s, %s%s", first->subject, another->subject,
                                  another->kind == CAUSE_UNMEASURED ? " (unmeasured)" : "");
    cause_add_remark(arena, first, arena_format(arena, "; %s", cause_sentence(arena, another)));
}

struct verdict budgets_conclude(struct budgets *budgets, struct verdict verdict,
                                struct result *result) {
    bool succeeded = verdict.status == STATUS_PASS || verdict.status == STATUS_XFAIL;
    bool has_missed = false;
    for (size_t i = 0; i < budgets->judged.count && budgets->readings[i].count; i++) {
        const struct budget *budget = &budgets->judged.items[i];
        struct reading_list readings = budgets->readings[i];
        if (!succeeded) {
            result->is_final |= status_fails(verdict.status) && is_overspent(budget, readings);
            continue;
        }
        struct verdict own = budget_judge(budgets->arena, budget, readings.items, readings.count);
        if (own.status != STATUS_PASS && has_missed) {
            add_miss(budgets->arena, &verdict.cause, &own.cause);
        } else if (own.status != STATUS_PASS) {
            verdict = own;
            has_missed = result->is_final = true;
        }
    }
    return verdict;
}
