#include "drivers/bench/trial.h"

#include "base/random.h"
#include "base/text.h"
#include "drivers/bench/trial_figures.h"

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

static size_t counted_pairs(const struct trial *trial) {
    return trial->profiling.counting.sequence.samples[SIDE_OLD].count;
}

size_t trial_pairs(const struct trial *trial) {
    return counted_pairs(trial) + trial->evidence.pairs;
}

static bool wants_plain(const struct trial *trial) {
    return trial->awaits_plain || evidence_is_open(&trial->evidence);
}

bool trial_lacks_pairs(const struct trial *trial) {
    return !trial->excuse && wants_plain(trial) && !trial->evidence.pairs;
}

/* Each metric gets a pair before any gets more, since the time may run out. */
static enum pair_kind choose_kind(const struct trial *trial, const struct trial_context *trials) {
    bool wants_count = !counted_pairs(trial) ||
                       (counting_is_open(&trial->profiling.counting) && !trial_lacks_pairs(trial));
    return trials->counter && pairing_is_comparable(trial->entry) && !trial->excuse && wants_count
               ? PAIR_COUNTED
               : PAIR_PLAIN;
}

/* The warm-up takes OLD first, so that a failure of NEW can say whether it is a new one. */
void trial_begin_pair(struct trial *trial, struct trial_context *trials) {
    const struct pairing_entry *entry = trial->entry;
    struct arena free_again = trial->spent;
    trial->spent = trial->scratch;
    trial->scratch = free_again;
    arena_reset(&trial->scratch);
    if (!trial->is_warm) {
        trial_find_programs(trial, trials);
    }
    trial->selectors = evidence_selectors(&trial->evidence, &trials->standard, &trial->scratch);
    trial->waits[SIDE_NEW] = entry->tests[SIDE_NEW] != NULL;
    trial->waits[SIDE_OLD] = entry->tests[SIDE_OLD] && (!trial->excuse || !trial->waits[SIDE_NEW]);
    trial->kind = choose_kind(trial, trials);
    bool is_warm = trial->kind == PAIR_COUNTED ? counted_pairs(trial) > 0 : trial->is_warm;
    bool tosses = is_warm && trial_is_open(trial);
    trial->side = !trial->waits[SIDE_OLD] || (tosses && random_next(&trials->random) & 1)
                      ? SIDE_NEW
                      : SIDE_OLD;
}

static comparison_list all_comparisons(const struct trial *trial,
                                       const struct trial_context *trials) {
    const struct standard *standard = &trials->standard;
    const char *id = trial->entry->planned.id;
    comparison_list comparisons = evidence_comparisons(&trial->evidence, standard, id);
    const struct comparison *count =
        profiling_comparison(&trial->profiling, standard, id, trials->counter);
    if (count) {
        LIST_PUSH(standard->arena, &comparisons, count);
    }
    return comparisons;
}

bool trial_begin_profile(struct trial *trial, struct trial_context *trials) {
    if (!trials->explains || trial->excuse || trial->profiling.has_tried) {
        return false;
    }
    comparison_list comparisons = all_comparisons(trial, trials);
    for (size_t i = 0; i < comparisons.count; i++) {
        if (profiling_can_explain(comparisons.items[i])) {
            trial_begin_pair(trial, trials);
            trial->kind = PAIR_PROFILED;
            trial->profiling.has_tried = true;
            return true;
        }
    }
    return false;
}

void trial_adjust(const struct trial *trial, const struct trial_context *trials, struct job *job) {
    if (trial->kind != PAIR_PLAIN) {
        const char *counter = trial->kind == PAIR_COUNTED ? trials->counter : COUNTER_VALGRIND;
        profiling_adjust(job, counter, trials->explains && string_equal(counter, COUNTER_VALGRIND));
    }
}

const struct test *trial_turn(struct trial *trial) {
    trial->turn = pairing_turn(trial->entry, trial->side);
    if (trial->waives_budgets[trial->side] || test_is_fixture(&trial->turn)) {
        pairing_drop_budgets(&trial->scratch, &trial->turn);
    }
    if (trial->kind == PAIR_PLAIN && trial->programs[trial->side].framework) {
        program_prepare(&trial->programs[trial->side], &trial->scratch, trial->selectors,
                        &trial->turn);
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
    if (trial->kind == PAIR_COUNTED) {
        trial->awaits_plain = !trial->is_warm && standard->metrics.count > 1;
        profiling_end_pair(&trial->profiling, standard, true);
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
    trial->awaits_plain = false;
    trial->cpu.rule = standard_rule(standard, 1);
    evidence_begin(&trial->evidence, standard, trial->readings, &trial->notes);
    if (!trial->evidence.series.count && !trial->evidence.figures.count && !counted_pairs(trial)) {
        trial->excuse = "the two sides have none of the metrics in common";
    }
}

/* The verdict stands, whatever becomes of a run under the profiler. */
static bool take_profile(struct trial *trial, struct standard *standard, struct result *result) {
    enum side side = trial->side;
    bool has_run = result->status == STATUS_PASS || result->status == STATUS_XFAIL;
    result->status = STATUS_PASS;
    if (!has_run) {
        const char *what =
            arena_format(standard->arena, "%s does not pass under valgrind", side_name(side));
        trial->profiling.failure = explain(standard->arena, what, result->reason);
        return false;
    }
    profiling_take(&trial->profiling, &trial->scratch, side, result);
    trial->waits[side] = false;
    trial->side = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    if (!trial->waits[trial->side]) {
        profiling_end_pair(&trial->profiling, standard, false);
    }
    return trial->waits[trial->side];
}

static void take_values(struct trial *trial, struct trial_context *trials, struct result *result) {
    enum side side = trial->side;
    trial->xfails[side] = result->status == STATUS_XFAIL;
    if (trial->kind == PAIR_COUNTED) {
        profiling_take(&trial->profiling, &trial->scratch, side, result);
        return;
    }
    trial->readings[side] = run_values_of(&trial->scratch, trials->standard.metrics, result);
    trial->cpu_seconds[side] = result->usage.cpu_seconds;
    check_reading(trial, trials, result);
}

/* A build that fails or skips now and then must not hide a loss. One that is proved fails anyway.
 */
static void refuse_unsettled(struct trial *trial, const struct trial_context *trials) {
    if (!trial->problem && !comparisons_count(all_comparisons(trial, trials), TREND_SLOWER)) {
        trial->problem = explain(trials->standard.arena,
                                 "it looked slower, and that could not be settled", trial->excuse);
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
    if (trial->kind == PAIR_PROFILED) {
        return take_profile(trial, &trials->standard, result);
    }
    if (trial->kind == PAIR_COUNTED && status_fails(result->status) &&
        string_equal(trials->counter, COUNTER_VALGRIND)) {
        result->reason = arena_format(arena, "%s (under valgrind)", result->reason);
    }
    bool compares = pairing_is_comparable(trial->entry) && !trial->excuse &&
                    (result->status == STATUS_PASS || result->status == STATUS_XFAIL);
    if (compares) {
        take_values(trial, trials, result);
    }
    if (trial->kind == PAIR_PLAIN) {
        trial_take_figures(trial, &trials->standard, compares, result);
    }
    bool looked_slower = trial_pairs(trial) > 1 && trial_looks_slower(trial);
    (side == SIDE_OLD ? take_old : take_new)(trial, arena, result);
    if (looked_slower && trial->excuse) {
        refuse_unsettled(trial, trials);
    }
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
    return !trial->excuse && (wants_plain(trial) || counting_is_open(&trial->profiling.counting));
}

bool trial_looks_slower(const struct trial *trial) {
    const struct counting *counting = &trial->profiling.counting;
    /* One count says more than one time does. */
    bool count_rose =
        counting_is_open(counting) && (sequence_looks_slower(&counting->sequence) ||
                                       counting->sequence.above == counted_pairs(trial));
    return !trial->excuse && (count_rose || evidence_looks_slower(&trial->evidence));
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
static comparison_list annotate(const struct trial *trial, const struct trial_context *trials,
                                comparison_list plain) {
    struct arena *arena = trials->standard.arena;
    comparison_list annotated = {0};
    for (size_t i = 0; i < plain.count; i++) {
        struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);
        *comparison = *plain.items[i];
        if (comparison->estimate.trend == TREND_INCONCLUSIVE && comparison->unit == UNIT_SECONDS &&
            string_equal(comparison->metric, "seconds")) {
            STRINGS_ADD(arena, &comparison->notes, hint_at_cpu(trial, arena));
        }
        if (trials->explains) {
            profiling_explain(&trial->profiling, arena, comparison);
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

struct result trial_conclude(const struct trial *trial, const struct trial_context *trials,
                             comparison_list *comparisons) {
    const struct standard *standard = &trials->standard;
    struct result result = trial->last;
    *comparisons = annotate(trial, trials, all_comparisons(trial, trials));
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
    arena_destroy(&trial->spent);
}
