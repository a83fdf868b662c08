#include "model/stage.h"

static const char *const kind_names[STAGE_KINDS] = {
    [STAGE_UPDATE] = "update", [STAGE_PREPARE] = "before",  [STAGE_CONFIGURE] = "configure",
    [STAGE_BUILD] = "build",   [STAGE_TEST] = "test",       [STAGE_COVERAGE] = "coverage",
    [STAGE_SUBMIT] = "submit", [STAGE_FOLLOW_UP] = "after",
};

const char *stage_kind_name(enum stage_kind kind) {
    return kind_names[kind];
}

bool stage_is_kind_name(const char *name) {
    return ROW_NAMED(kind_names, name) != NULL;
}

bool stage_fails_run(const struct stage *stage) {
    return status_fails(stage->result.status) && !stage->optional;
}

const struct stage *stages_find(stage_list stages, enum stage_kind kind) {
    for (size_t i = stages.count; i-- > 0;) {
        if (stages.items[i]->kind == kind) {
            return stages.items[i];
        }
    }
    return NULL;
}

void stage_judge_coverage(struct arena *arena, struct stage *stage) {
    size_t lines = 0;
    size_t covered = 0;
    for (size_t i = 0; i < stage->covered_files.count; i++) {
        lines += stage->covered_files.items[i].lines;
        covered += stage->covered_files.items[i].covered;
    }
    /* The margin is for a bound such as 33.3, which no double holds exactly. */
    bool is_enough =
        covered && (double)covered * 100 >= stage->least_coverage * (double)lines - 1e-6;
    if (is_enough || stage->least_coverage <= 0 || status_fails(stage->result.status)) {
        return;
    }
    const char *more = stage->result.reason;
    stage->result.status = STATUS_FAIL;
    stage->result.reason = arena_format(
        arena, "%zu of %zu lines %s, which is less than the %g%% of --min-coverage%s%s", covered,
        lines, stage->is_lower_bound ? "are known to have run" : "ran", stage->least_coverage,
        more ? "\n" : "", more ? more : "");
}
