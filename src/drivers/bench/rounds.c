#include "drivers/bench/rounds.h"

#include "base/path.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/interrupt.h"

#include <math.h>
#include <unistd.h>

struct bench_test {
    struct trial trial;
    double share_ends;    /**< When its time is up. */
    double overtime_from; /**< Since when it has run on overtime; 0 if it does not. */
    bool is_running;
    bool has_run;
    bool is_cut_short; /**< The run ended while it wanted more turns. */
    bool is_reported;
};

static const struct bench *terms_of(const struct rounds *rounds) {
    return &rounds->stream->run.bench;
}

static double seconds_left(const struct rounds *rounds) {
    double limit = terms_of(rounds)->max_seconds;
    return limit > 0 ? rounds->start + limit + rounds->overtime - clock_now() : INFINITY;
}

static bool wants_pairs(const struct bench_test *bench_test) {
    return !bench_test->is_reported && pairing_is_comparable(bench_test->trial.entry) &&
           (!bench_test->has_run || trial_is_open(&bench_test->trial));
}

/** What the scheduler does for NEW: settles a test that cannot be started. */
static void check_old(struct rounds *rounds, struct trial *trial) {
    const struct pairing_entry *entry = trial->entry;
    const struct test *old = entry->tests[SIDE_OLD];
    if (old && (old->skip_reason || old->error_reason)) {
        trial_excuse_old(trial, &rounds->arena, old->skip_reason ? STATUS_SKIP : STATUS_ERROR,
                         old->skip_reason ? old->skip_reason : old->error_reason);
    }
    for (size_t i = 0; !trial->excuse && i < entry->old_needs.count; i++) {
        const struct trial *needed = &rounds->bench_tests[entry->old_needs.items[i]].trial;
        if (needed->old_failed) {
            trial_excuse_old(trial, &rounds->arena, STATUS_ERROR,
                             arena_format(&rounds->arena, "it needs %s, which failed",
                                          needed->entry->planned.id));
        }
    }
}

/* What one test leaves of its share goes to those after it. */
static void open_bench_test(struct rounds *rounds, struct bench_test *bench_test) {
    bench_test->is_running = true;
    bench_test->share_ends = 0;
    if (wants_pairs(bench_test)) {
        double turns = ceil((double)rounds->waiting-- / rounds->jobs);
        bench_test->share_ends = clock_now() + seconds_left(rounds) / turns;
    }
    bench_test->has_run = true;
    check_old(rounds, &bench_test->trial);
    trial_begin_pair(&bench_test->trial, &rounds->trials);
}

static const struct test *choose(void *context, const struct test *planned) {
    struct rounds *rounds = context;
    struct bench_test *bench_test = &rounds->bench_tests[planned->index];
    rounds->current = bench_test;
    if (!bench_test->is_running) {
        open_bench_test(rounds, bench_test);
    }
    return trial_turn(&bench_test->trial);
}

static void adjust(void *context, const struct test *planned, struct job *job) {
    const struct rounds *rounds = context;
    trial_adjust(&rounds->bench_tests[planned->index].trial, &rounds->trials, job);
}

/* Hundreds of runs would each leave theirs. */
static void drop_files(struct rounds *rounds, struct arena *arena, struct result *result) {
    const char *folder = rounds->stream->run.folder;
    if (result->output_file) {
        unlink(path_join(arena, folder, result->output_file));
    }
    for (size_t i = 0; i < result->attachments.count; i++) {
        unlink(path_join(arena, folder, path_name(result->attachments.items[i].path)));
    }
    result->output_file = NULL;
    result->attachments.count = 0;
}

/* The slower NEW is, the fewer pairs fit into a share. So a share does not stop a test that looks
 * slower, or the worst losses would be the surest to pass. */
static bool has_time(struct rounds *rounds, struct bench_test *bench_test) {
    struct trial *trial = &bench_test->trial;
    double now = clock_now();
    if (bench_test->overtime_from > 0) {
        rounds->overtime += (now - bench_test->overtime_from) / rounds->jobs;
        bench_test->overtime_from = 0;
    }
    if (!trial_is_open(trial) || trial_lacks_pairs(trial) || now < bench_test->share_ends) {
        return trial_is_open(trial);
    }
    if (!trial_looks_slower(trial)) {
        return false;
    }
    static const char note[] = "it looked slower, so it ran past its share of --max-time";
    if (!strings_contain(trial->notes, note)) {
        LIST_PUSH(&rounds->arena, &trial->notes, note);
    }
    bench_test->overtime_from = now;
    return true;
}

static enum next_attempt take(void *context, const struct test *planned, struct result *result) {
    struct rounds *rounds = context;
    struct bench_test *bench_test = &rounds->bench_tests[planned->index];
    struct trial *trial = &bench_test->trial;
    bool goes_on = trial_take(trial, &rounds->trials, result);
    if (status_fails(result->status)) {
        return NEXT_NONE;
    }
    drop_files(rounds, &trial->scratch, result);
    if (!goes_on && has_time(rounds, bench_test)) {
        trial_begin_pair(trial, &rounds->trials);
        goes_on = true;
    }
    goes_on = goes_on || trial_begin_profile(trial, &rounds->trials);
    bench_test->is_cut_short = goes_on;
    /* Each build must get its turn at a clean-up. */
    return !goes_on ? NEXT_NONE : test_is_fixture(planned) ? NEXT_REQUIRED : NEXT_WANTED;
}

static void report(struct rounds *rounds, struct bench_test *bench_test, struct result result) {
    const struct pairing_entry *entry = bench_test->trial.entry;
    result.id = entry->planned.id;
    result.position = entry->planned.index;
    result.suite = rounds->stream->run.test_suites.items[result.position];
    result.labels = entry->planned.labels;
    if (result.status == STATUS_FAIL && entry->planned.place) {
        result.place = text_repair(&rounds->stream->arena, slice_of(entry->planned.place)).data;
    }
    bench_test->is_reported = true;
    rounds->reported++;
    stream_emit(rounds->stream, (struct event){.kind = EVENT_RESULT, .result = &result});
}

/** With a reason `why_cut_short`, a test that is not yet `slower` did not run to its end. */
static void conclude(struct rounds *rounds, struct bench_test *bench_test,
                     const char *why_cut_short) {
    const struct trial *trial = &bench_test->trial;
    comparison_list comparisons;
    struct result result = trial_conclude(trial, &rounds->trials, &comparisons);
    if (why_cut_short && result.status != STATUS_FAIL) {
        result = result_of_cause(&rounds->arena, STATUS_NOT_RUN,
                                 cause_of_message(&rounds->arena, CAUSE_STOPPED, why_cut_short));
    }
    if (trial->problem) {
        stream_say(rounds->stream, EVENT_PROBLEM, "%s: %s", trial->entry->planned.id,
                   trial->problem);
    }
    for (size_t i = 0; i < trial->notes.count; i++) {
        stream_say(rounds->stream, EVENT_NOTE, "%s: %s", trial->entry->planned.id,
                   trial->notes.items[i]);
    }
    for (size_t i = 0; i < comparisons.count; i++) {
        stream_emit(rounds->stream,
                    (struct event){.kind = EVENT_COMPARISON, .comparison = comparisons.items[i]});
    }
    report(rounds, bench_test, result);
}

/** A test that NEW has disabled is as good as missing. */
static void check_skip(struct rounds *rounds, const struct pairing_entry *entry,
                       struct result *result) {
    const struct test *old = entry->tests[SIDE_OLD];
    if (result->status == STATUS_SKIP && old && !old->skip_reason &&
        terms_of(rounds)->fail_on_missing) {
        result->status = STATUS_FAIL;
        result->reason =
            arena_format(&rounds->arena, "--fail-on-missing: NEW skips it: %s", result->reason);
    }
}

static void take_result(struct rounds *rounds, struct result result) {
    struct bench_test *bench_test = &rounds->bench_tests[result.position];
    bool had_turn = bench_test->is_running;
    bench_test->is_running = false;
    rounds->current = rounds->current == bench_test ? NULL : rounds->current;
    rounds->waiting -= !had_turn && wants_pairs(bench_test);
    if (bench_test->is_reported) {
        return;
    }
    if (result.status == STATUS_NOT_RUN ||
        (bench_test->is_cut_short && !status_fails(result.status))) {
        conclude(rounds, bench_test,
                 result.status == STATUS_NOT_RUN ? result.reason : "the run ended first");
    } else if (!had_turn && !bench_test->trial.entry->tests[SIDE_NEW]) {
        report(
            rounds, bench_test,
            (struct result){.status = STATUS_SKIP, .cause = result.cause, .reason = result.reason});
    } else if (!had_turn || status_fails(result.status)) {
        result.attempts = had_turn;
        check_skip(rounds, bench_test->trial.entry, &result);
        report(rounds, bench_test, result);
    } else if (!trial_is_open(&bench_test->trial) &&
               !(bench_test->trial.entry->supports && terms_of(rounds)->max_seconds > 0)) {
        conclude(rounds, bench_test, NULL);
    }
}

static void show_progress(struct rounds *rounds) {
    const struct trial *trial = rounds->current ? &rounds->current->trial : NULL;
    size_t slower = comparisons_count(rounds->stream->run.comparisons, TREND_SLOWER);
    struct progress progress = {.seconds = clock_now() - rounds->start, .seconds_left = -1};
    struct buffer line = {0};
    buffer_format(&line, "[%zu/%zu] %s", rounds->reported, rounds->pairing->planned.count,
                  number_whole_duration(progress.seconds).text);
    if (slower) {
        buffer_format(&line, ", %zu slower", slower);
    }
    if (trial && trial->kind == PAIR_PROFILED) {
        buffer_format(&line, "; profile of %s", trial->entry->planned.id);
    } else if (trial && (trial->is_warm || trial_pairs(trial))) {
        buffer_format(&line, "; pair %zu of %s", trial_pairs(trial) + 1, trial->entry->planned.id);
    } else if (trial) {
        buffer_format(&line, "; first run of %s", trial->entry->planned.id);
    }
    progress.activity = buffer_string(&line);
    stream_emit(rounds->stream, (struct event){.kind = EVENT_PROGRESS, .progress = &progress});
    buffer_destroy(&line);
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct rounds *rounds = state;
    if (event->kind == EVENT_RESULT) {
        take_result(rounds, *event->result);
    } else if (event->kind == EVENT_PROGRESS) {
        show_progress(rounds);
    } else if (event->kind == EVENT_NOTE || event->kind == EVENT_PROBLEM) {
        stream_emit(rounds->stream, *event);
    }
    return !rounds->stream->broken || FAIL(err, "the bench's results could not be written");
}

struct listener rounds_listener(struct rounds *rounds) {
    return (struct listener){handle, rounds};
}

void rounds_init(struct rounds *rounds, struct stream *stream, struct pairing *pairing,
                 metric_list metrics, uint64_t seed) {
    *rounds =
        (struct rounds){.stream = stream, .pairing = pairing, .jobs = 1, .start = clock_now()};
    rounds->attempts =
        (struct attempts){.choose = choose, .take = take, .context = rounds, .adjust = adjust};
    rounds->bench_tests = ARENA_NEW(&rounds->arena, struct bench_test, pairing->planned.count);
    rounds->trials.random = seed;
    rounds->trials.folder = stream->run.folder;
    struct standard *standard = &rounds->trials.standard;
    *standard = (struct standard){&rounds->arena, metrics, terms_of(rounds), .comparisons = 0};
    for (size_t i = 0; i < pairing->planned.count; i++) {
        const struct pairing_entry *entry = &pairing->entries[i];
        rounds->bench_tests[i].trial.entry = entry;
        if (pairing_is_comparable(entry) && !entry->planned.skip_reason) {
            standard->comparisons += metrics.count;
        }
    }
    bool only_counts = metrics.count == 1 && metrics_find_count(metrics);
    if (standard->comparisons && !only_counts &&
        !sequential_fewest_pairs(standard_rule(standard, 1))) {
        stream_say(stream, EVENT_NOTE,
                   "--max-pairs %zu is too few for anything to be called slower, among %zu "
                   "comparison%s",
                   standard->terms->max_pairs, standard->comparisons,
                   number_plural(standard->comparisons));
    }
}

bool rounds_next(struct rounds *rounds) {
    bool is_first = true;
    rounds->waiting = 0;
    for (size_t i = 0; i < rounds->pairing->planned.count; i++) {
        const struct bench_test *bench_test = &rounds->bench_tests[i];
        is_first = is_first && !bench_test->has_run && !bench_test->is_reported;
        rounds->waiting += wants_pairs(bench_test);
        if (bench_test->is_reported) {
            rounds->pairing->entries[i].planned.skip_reason = "it is settled";
        }
    }
    return !interrupt_count() && !rounds->stream->broken &&
           (is_first || (rounds->waiting && seconds_left(rounds) > 0));
}

static bool was_compared(const struct rounds *rounds, size_t metric) {
    for (size_t i = 0; i < rounds->pairing->planned.count; i++) {
        const struct trial *trial = &rounds->bench_tests[i].trial;
        bool is_count = rounds->trials.standard.metrics.items[metric].metric == METRIC_INSTRUCTIONS;
        if (!trial->excuse &&
            (is_count ? trial_pairs(trial) > 0 : evidence_has_metric(&trial->evidence, metric))) {
            return true;
        }
    }
    return false;
}

/* A gate that has compared nothing, or not what it was asked to, must not be green. */
static void check_coverage(struct rounds *rounds) {
    metric_list metrics = rounds->trials.standard.metrics;
    bool any_warm = false;
    for (size_t i = 0; i < rounds->pairing->planned.count; i++) {
        const struct trial *trial = &rounds->bench_tests[i].trial;
        any_warm = any_warm || trial->is_warm || trial_pairs(trial);
    }
    for (size_t i = 0; any_warm && i < metrics.count; i++) {
        if (!was_compared(rounds, i)) {
            stream_say(rounds->stream, EVENT_PROBLEM,
                       "--metric: nothing was compared by %s: in each test, a side fails or has %s",
                       metrics.items[i].name, metric_absence(&rounds->arena, &metrics.items[i]));
        }
    }
    if (!any_warm) {
        stream_say(rounds->stream, EVENT_PROBLEM,
                   "nothing was compared: no selected test, other than a fixture, passes in both "
                   "OLD and NEW");
    }
}

void rounds_finish(struct rounds *rounds, const char *why_not_run) {
    for (size_t i = 0; i < rounds->pairing->planned.count; i++) {
        struct bench_test *bench_test = &rounds->bench_tests[i];
        if (!bench_test->is_reported) {
            conclude(rounds, bench_test, bench_test->has_run ? NULL : why_not_run);
        }
    }
    if (run_has_passed(&rounds->stream->run) && !interrupt_count()) {
        check_coverage(rounds);
    }
}

const struct trial *rounds_trial(const struct rounds *rounds, size_t position) {
    return &rounds->bench_tests[position].trial;
}

void rounds_destroy(struct rounds *rounds) {
    for (size_t i = 0; rounds->pairing && i < rounds->pairing->planned.count; i++) {
        trial_destroy(&rounds->bench_tests[i].trial);
    }
    arena_destroy(&rounds->arena);
}
