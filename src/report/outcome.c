#include "report/outcome.h"

#include "model/run_kind.h"

const char *outcome_word(const struct run *run) {
    if (run_has_passed(run)) {
        return comparisons_may_be_slower(run->comparisons, &run->bench) ? "INCONCLUSIVE" : "PASSED";
    }
    size_t unjudged = run_kind(run)->has_verdicts ? 0 : run->counts[STATUS_NOT_RUN];
    return run->failures > unjudged || run_is_complete(run) ? "FAILED" : "INCOMPLETE";
}

const char *outcome_of(const struct run *run) {
    return run->signal ? "INTERRUPTED" : outcome_word(run);
}

bool outcome_is_told_by_tests(const struct run *run, const struct stage *stage) {
    return stage->kind == STAGE_TEST && run->failures;
}

struct covered_file outcome_coverage(const struct stage *stage) {
    struct covered_file total = {.path = "in all"};
    for (size_t i = 0; i < stage->covered_files.count; i++) {
        total.lines += stage->covered_files.items[i].lines;
        total.covered += stage->covered_files.items[i].covered;
    }
    return total;
}

const char *outcome_counts(struct arena *arena, const struct run *run) {
    string_list parts = {0};
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        if (run->counts[status]) {
            strings_format(arena, &parts, "%zu %s", run->counts[status], status_name(status));
        }
    }
    return parts.count ? strings_join(arena, parts, ", ") : "no tests";
}

const char *outcome_in(const struct report_context *context, const struct run *run) {
    return !context->diff                                            ? outcome_of(run)
           : run_diff_fails(context->diff, context->fail_on_missing) ? "WORSE"
           : run_diff_doubt(context->diff)                           ? "INCOMPLETE"
                                                                     : "NO WORSE";
}

bool outcome_is_bad(const struct report_context *context, const struct run *run) {
    const struct run_diff *diff = context->diff;
    return diff ? run_diff_fails(diff, context->fail_on_missing) || run_diff_doubt(diff)
                : !run_has_passed(run);
}

const char *pair_id(struct pair pair) {
    return pair.new ? pair.new->id : pair.old->id;
}

/* The tests speak for their own stage, and a dashboard's trouble says nothing of the code. */
const struct stage *run_diff_lost_stage(const struct run_diff *comparison) {
    const struct run *new = comparison->new;
    for (size_t i = 0; i < new->stages.count; i++) {
        const struct stage *stage = new->stages.items[i];
        if (stage_fails_run(stage) && stage->kind != STAGE_SUBMIT &&
            (stage->kind != STAGE_TEST || !new->tests.count) &&
            (stage->kind <= STAGE_TEST || stage->result.status != STATUS_NOT_RUN)) {
            return stage;
        }
    }
    return NULL;
}

const char *run_diff_doubt(const struct run_diff *comparison) {
    return comparison->new->problems.count     ? "has a problem outside its tests"
           : !run_is_complete(comparison->new) ? "is not complete"
                                               : NULL;
}

bool run_diff_fails(const struct run_diff *comparison, bool fail_on_missing) {
    return comparison->changes[CHANGE_BROKE].count || run_diff_lost_stage(comparison) ||
           (fail_on_missing && comparison->missing.count);
}
