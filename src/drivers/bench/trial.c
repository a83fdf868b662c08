#include "drivers/bench/trial.h"

#include "base/random.h"
#include "base/text.h"

static const char *explain(struct arena *arena, const char *what, const char *reason) {
    const char *text =
        arena_format(arena, "%s%s%s", what, reason ? ": " : "", reason ? reason : "");
    return text_repair(arena, slice_of(text)).data;
}

void trial_excuse_old(struct trial *trial, struct arena *arena, enum status status,
                      const char *reason) {
    trial->old_failed = status_fails(status);
    trial->excuse = explain(arena, trial->old_failed ? "it fails in OLD" : "OLD skips it", reason);
}

/* The warm-up takes OLD first, so that a failure of NEW can say whether it is a new one. */
void trial_begin_pair(struct trial *trial, struct trial_context *trials) {
    const struct pairing_entry *entry = trial->entry;
    arena_reset(&trial->scratch);
    trial->waits[SIDE_NEW] = entry->tests[SIDE_NEW] != NULL;
    trial->waits[SIDE_OLD] = entry->tests[SIDE_OLD] && (!trial->excuse || !trial->waits[SIDE_NEW]);
    bool tosses = trial->is_warm && trial_is_open(trial);
    trial->side = !trial->waits[SIDE_OLD] || (tosses && random_next(&trials->random) & 1)
                      ? SIDE_NEW
                      : SIDE_OLD;
}

const struct test *trial_turn(struct trial *trial) {
    trial->turn = pairing_turn(trial->entry, trial->side);
    if (trial->waives_budgets[trial->side] || test_is_fixture(&trial->turn)) {
        pairing_drop_budgets(&trial->scratch, &trial->turn);
    }
    return &trial->turn;
}

/* A budget judges one run, and any run may stray. A miss may have cut the test short, so that side
 * takes its turn again. */
static bool waive_budgets(struct trial *trial, struct arena *arena, struct result *result) {
    enum cause_kind kind = result->cause.kind;
    if (!steps_have_budgets(trial->turn.steps) ||
        (kind != CAUSE_BUDGET && (kind != CAUSE_UNMEASURED || trial->side == SIDE_NEW))) {
        return false;
    }
    const char *what = arena_format(arena, "%s missed a budget, which a bench does not judge",
                                    side_name(trial->side));
    LIST_PUSH(arena, &trial->notes, explain(arena, what, result->reason));
    trial->waives_budgets[trial->side] = true;
    result->status = STATUS_PASS;
    return true;
}

/** What was measured before, or in OLD, must not go missing. */
static void check_reading(struct trial *trial, struct trial_context *trials,
                          struct result *result) {
    const struct standard *standard = &trials->standard;
    const struct run_values *reading = &trial->readings[trial->side];
    const struct metric_choice *missing = evidence_misses(&trial->evidence, standard, reading);
    bool ends_warm_up = !trial->is_warm && trial->side == SIDE_NEW;
    for (size_t i = 0; ends_warm_up && i < standard->metrics.count; i++) {
        if (reading->values[i] < 0 && trial->readings[SIDE_OLD].values[i] >= 0) {
            missing = &standard->metrics.items[i];
        }
    }
    if (missing) {
        const char *text = arena_format(standard->arena, "it has %s, and %s",
                                        metric_absence(standard->arena, missing),
                                        ends_warm_up ? "OLD has" : "had before");
        result_settle(
            standard->arena, result, STATUS_FAIL,
            (struct cause){.kind = CAUSE_UNMEASURED, .subject = missing->name, .actual = text});
    }
}

static void take_old(struct trial *trial, struct arena *arena, struct result *result) {
    if (status_fails(result->status) || result->status == STATUS_SKIP) {
        trial_excuse_old(trial, arena, result->status, result->reason);
        struct slice output = text_repair(arena, result->output);
        trial->old_output =
            (struct slice){arena_copy(arena, output.data, output.length), output.length};
    } else {
        trial->old_ran = true;
    }
    result->status = STATUS_PASS;
}

static void take_new(struct trial *trial, struct arena *arena, struct result *result) {
    trial->new_runs++;
    trial->last = (struct result){.status = result->status,
                                  .exited = result->exited,
                                  .exit_code = result->exit_code,
                                  .usage = result->usage};
    trial->last.usage.seconds = number_round_seconds(result->usage.seconds);
    if (result->status == STATUS_SKIP) {
        trial->excuse = explain(arena, "NEW skips it", result->reason);
    } else if (status_fails(result->status)) {
        const char *place = trial->old_failed ? "in NEW, and in OLD too"
                            : trial->new_runs == 1
                                ? "in NEW"
                                : arena_format(arena, "in run %u of NEW", trial->new_runs);
        result->reason = explain(arena, place, result->reason);
    }
}

static void end_pair(struct trial *trial, struct trial_context *trials) {
    struct standard *standard = &trials->standard;
    /* A run that fails has not done the work of one that passes. */
    if (trial->xfails[SIDE_OLD] != trial->xfails[SIDE_NEW]) {
        trial->excuse = arena_format(standard->arena, "only %s is expected to fail",
                                     side_name(trial->xfails[SIDE_OLD] ? SIDE_OLD : SIDE_NEW));
        return;
    }
    if (trial->is_warm) {
        evidence_add(&trial->evidence, standard->arena, trial->readings);
        if (sequence_is_open(&trial->cpu)) {
            sequence_add(&trial->cpu, standard->arena, trial->cpu_seconds[SIDE_OLD],
                         trial->cpu_seconds[SIDE_NEW]);
        }
        return;
    }
    trial->is_warm = true;
    trial->cpu.rule = standard_rule(standard, 1);
    evidence_begin(&trial->evidence, standard, trial->readings, &trial->notes);
    if (!trial->evidence.series.count) {
        trial->excuse = "the two sides have none of the metrics in common";
    }
}

bool trial_take(struct trial *trial, struct trial_context *trials, struct result *result) {
    struct arena *arena = trials->standard.arena;
    enum side side = trial->side;
    if (result->status == STATUS_NOT_RUN) {
        return false;
    }
    if (waive_budgets(trial, arena, result)) {
        return true;
    }
    bool compares = pairing_is_comparable(trial->entry) && !trial->excuse &&
                    (result->status == STATUS_PASS || result->status == STATUS_XFAIL);
    if (compares) {
        trial->xfails[side] = result->status == STATUS_XFAIL;
        trial->readings[side] = run_values_of(&trial->scratch, trials->standard.metrics, result);
        trial->cpu_seconds[side] = result->usage.cpu_seconds;
        check_reading(trial, trials, result);
    }
    (side == SIDE_OLD ? take_old : take_new)(trial, arena, result);
    trial->waits[side] = false;
    trial->side = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    if (status_fails(result->status)) {
        return false;
    }
    if (!trial->waits[trial->side] && compares && !trial->excuse) {
        end_pair(trial, trials);
    }
    return trial->waits[trial->side];
}

bool trial_is_open(const struct trial *trial) {
    return !trial->excuse && evidence_is_open(&trial->evidence);
}

bool trial_looks_slower(const struct trial *trial) {
    return !trial->excuse && evidence_looks_slower(&trial->evidence);
}

/** For wall time that is inconclusive; NULL unless CPU time is not. */
static const char *hint_at_cpu(const struct trial *trial, struct arena *arena) {
    value_list old = trial->cpu.samples[SIDE_OLD];
    if (!old.count || sequential_median(old) <= 0) {
        return NULL;
    }
    struct estimate cpu = sequence_estimate(&trial->cpu);
    return cpu.trend == TREND_INCONCLUSIVE
               ? NULL
               : arena_format(arena,
                              "CPU time has settled (%s, %s): try --metric cpu, or --metric "
                              "instructions",
                              trend_name(cpu.trend), comparison_change(cpu.ratio).text);
}

/** Adds what the trial knows beyond the pairs. */
static comparison_list annotate(const struct trial *trial, struct arena *arena,
                                comparison_list plain) {
    comparison_list annotated = {0};
    for (size_t i = 0; i < plain.count; i++) {
        struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);
        *comparison = *plain.items[i];
        if (comparison->estimate.trend == TREND_INCONCLUSIVE && comparison->unit == UNIT_SECONDS &&
            string_equal(comparison->metric, "seconds")) {
            STRINGS_ADD(arena, &comparison->notes, hint_at_cpu(trial, arena));
        }
        STRINGS_ADD(arena, &comparison->notes, trial->entry->difference);
        LIST_PUSH(arena, &annotated, comparison);
    }
    return annotated;
}

static struct cause cause_of_slowdown(struct arena *arena, comparison_list comparisons,
                                      const char *sentence) {
    string_list titles = {0};
    for (size_t i = 0; i < comparisons.count; i++) {
        if (comparisons.items[i]->estimate.trend == TREND_SLOWER) {
            LIST_PUSH(arena, &titles, comparison_title(arena, comparisons.items[i]));
        }
    }
    return (struct cause){
        .kind = CAUSE_SLOWER, .subject = strings_join(arena, titles, ", "), .actual = sentence};
}

/** "slower: time +12.0%, memory +30.1%", with the comparisons of the worst trend. */
static const char *sum_up(struct arena *arena, comparison_list comparisons) {
    enum trend worst = 0;
    while (!comparisons_count(comparisons, worst)) {
        worst++;
    }
    string_list parts = {0};
    for (size_t i = 0; worst != TREND_SAME && i < comparisons.count; i++) {
        const struct comparison *comparison = comparisons.items[i];
        if (comparison->estimate.trend == worst) {
            strings_format(arena, &parts, "%s %s", comparison_title(arena, comparison),
                           comparison_change(comparison->estimate.ratio).text);
        }
    }
    return explain(arena, trend_name(worst), parts.count ? strings_join(arena, parts, ", ") : NULL);
}

struct result trial_conclude(const struct trial *trial, const struct standard *standard,
                             comparison_list *comparisons) {
    const struct pairing_entry *entry = trial->entry;
    struct result result = trial->last;
    *comparisons = evidence_comparisons(&trial->evidence, standard, entry->planned.id);
    *comparisons = annotate(trial, standard->arena, *comparisons);
    bool is_slower = comparisons_count(*comparisons, TREND_SLOWER);
    /* A loss that is proved stands, whatever ended the pairs of another metric. */
    if (trial->excuse && !is_slower) {
        *comparisons = (comparison_list){0};
    }
    result.attempts = trial->new_runs > 0;
    if (comparisons->count) {

        result.reason = sum_up(standard->arena, *comparisons);
        if (trial->excuse) {
            result.reason =
                arena_format(standard->arena, "%s; then %s", result.reason, trial->excuse);
        }
        if (is_slower) {
            result_settle(standard->arena, &result, STATUS_FAIL,
                          cause_of_slowdown(standard->arena, *comparisons, result.reason));
        }
    } else if (trial->last.status == STATUS_SKIP && trial->old_ran &&
               standard->terms->fail_on_missing) {
        const char *text = arena_format(standard->arena, "--fail-on-missing: %s", trial->excuse);
        result_settle(standard->arena, &result, STATUS_FAIL,
                      (struct cause){.kind = CAUSE_SKIPPED, .subject = text});
    } else if (trial->excuse) {
        result_settle(standard->arena, &result, STATUS_SKIP,
                      (struct cause){.kind = CAUSE_SKIPPED, .subject = trial->excuse});
        result.output = trial->old_output;
        result.output_bytes = trial->old_output.length;
    }
    return result;
}

void trial_destroy(struct trial *trial) {
    evidence_destroy(&trial->evidence);
    arena_destroy(&trial->scratch);
}
