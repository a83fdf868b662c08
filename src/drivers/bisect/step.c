/* One step of `tare bisect`: a bench of two commits, which is stored as a run of its own. */
#include "base/escape.h"
#include "base/text.h"
#include "drivers/bench/job.h"
#include "drivers/bisect/job.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/bench_table.h"
#include "report/terminal/view.h"

#include <math.h>

enum {
    /* More ids would make too long a pattern, and leave out little. */
    MOST_TO_NARROW = 100,
    /* A test that fails only now and then must not pass for good at the first try. */
    PAIRS_FOR_FAILURE = 4,
};

struct stepper {
    struct bisect_job *job;
    struct bisect_step *step;
    struct bench_job bench;
    const char *fault; /**< What has gone wrong through no fault of the commit's. */
};

/* Names of one length, since a longer path costs a program more instructions. */
static const char *tree_folder(struct bisect_job *job, const char *kind, size_t tree) {
    return arena_format(&job->driver->arena, "%s/%s%zu", job->checkout.home, kind, tree + 1);
}

/* A kill may leave half an object file, which a build would take for a current one. */
static bool discard_killed_build(struct bisect_job *job, size_t tree, struct error *err) {
    const char *mark = tree_folder(job, "building", tree);
    return !path_exists(mark) ||
           (file_remove_tree(tree_folder(job, "build", tree), err) &&
            file_remove_tree(tree_folder(job, "source", tree), err) && file_remove_tree(mark, err));
}

bool bisect_check_out(struct bisect_job *job, size_t tree, const char *commit, struct error *err) {
    if (string_equal(job->trees[tree].commit, commit)) {
        return true;
    }
    job->trees[tree] = (struct bisect_tree){.commit = commit};
    return discard_killed_build(job, tree, err) &&
           (job->trees[tree].path = checkout_copy(&job->checkout, commit,
                                                  tree_folder(job, "source", tree), err)) != NULL;
}

static const char *keep(struct arena *arena, const char *text) {
    return text_repair(arena, slice_of(arena_copy(arena, text, strcspn(text, "\n")))).data;
}

static void add_failure(struct stepper *stepper, const char *id, const char *reason, bool is_new) {
    struct arena *arena = &stepper->job->driver->arena;
    LIST_PUSH(arena, &stepper->step->findings,
              (struct finding){.id = arena_string(arena, id),
                               .state = reason ? FINDING_WORSE : FINDING_FINE,
                               .text = reason ? keep(arena, reason) : "passes",
                               .is_new = is_new});
}

/** Says what the verdict on BAD leaves out, and what casts doubt on that of the last suspect. */
static void warn_of_trial(struct stepper *stepper, const struct trial *trial,
                          const struct result *result) {
    struct driver *driver = stepper->job->driver;
    if (!stepper->job->steps.count && result->status == STATUS_SKIP &&
        trial->entry->tests[SIDE_OLD] && trial->excuse) {
        driver_warn(driver, "%s is not compared between GOOD and BAD: %s", result->id,
                    keep(&driver->arena, trial->excuse));
    }
    if (stepper->step->confirms && trial->entry->difference) {
        driver_warn(driver, "%s, in %s: %s", result->id,
                    view_commit(stepper->step->new, false).text, trial->entry->difference);
    }
}

static void add_result(struct stepper *stepper, const struct result *result) {
    const struct trial *trial = rounds_trial(&stepper->bench.rounds, result->position);
    bool fails = status_fails(result->status) && result->cause.kind != CAUSE_SLOWER;
    bool has_passed = trial->new_runs && trial->last.status != STATUS_SKIP;
    if (result->status == STATUS_NOT_RUN || !trial->entry->tests[SIDE_NEW]) {
        return;
    }
    warn_of_trial(stepper, trial, result);
    if (fails && trial->old_failed) {
        stepper->step->obstacle =
            arena_format(&stepper->job->driver->arena, "%s fails in %s too", result->id,
                         view_commit(stepper->step->old, false).text);
    } else if (fails || has_passed) {
        const char *reason = result->reason ? result->reason : "fails";
        add_failure(stepper, result->id, fails ? reason : NULL, !trial->entry->tests[SIDE_OLD]);
    }
}

static void add_comparison(struct stepper *stepper, const struct comparison *comparison) {
    struct arena *arena = &stepper->job->driver->arena;
    const struct estimate *estimate = &comparison->estimate;
    struct finding finding = {.id = arena_string(arena, comparison->id),
                              .metric = arena_string(arena, comparison->metric),
                              .text =
                                  arena_format(arena, "%s %s", comparison_title(arena, comparison),
                                               comparison_change(estimate->ratio).text),
                              .high = SEQUENTIAL_MOST_RATIO};
    if (comparison->functions.count) {
        const char *name = bench_function_name(arena, &comparison->functions.items[0]);
        finding.text =
            arena_format(arena, "%s, most of all in %s", finding.text, keep(arena, name));
    }
    if (estimate->bounded) {
        bool inverts = comparison->more_is_better;
        finding.low = fmin(inverts ? 1 / estimate->high : estimate->low, SEQUENTIAL_MOST_RATIO);
        finding.high = fmin(inverts ? 1 / estimate->low : estimate->high, SEQUENTIAL_MOST_RATIO);
    }
    bool may_be_slower = comparison_may_be_slower(comparison, &stepper->bench.terms);
    finding.state = estimate->trend == TREND_SLOWER ? FINDING_WORSE
                    : may_be_slower                 ? FINDING_UNSURE
                                                    : FINDING_FINE;
    LIST_PUSH(arena, &stepper->step->findings, finding);
}

static void add_stage(struct stepper *stepper, const struct stage *stage) {
    struct arena *arena = &stepper->job->driver->arena;
    const char *reason = stage->result.reason ? stage->result.reason : stage->name;
    if (!stage_fails_run(stage) || stepper->step->obstacle) {
        return;
    }
    if (stage->result.cause.kind == CAUSE_NO_ROOM || stage->memory_kills ||
        (stage->result.status == STATUS_ERROR && stage->kind != STAGE_PREPARE)) {
        stepper->fault = arena_format(arena, "[%s] %s%s", stage->name, reason,
                                      stage->memory_kills ? "; memory ran out" : "");
    }
    for (size_t i = stage->diagnostics.count; i-- > 0;) {
        reason = stage->diagnostics.items[i].is_error ? stage->diagnostics.items[i].text : reason;
    }
    /* NEW is built first. */
    bool is_old = stepper->bench.sides[SIDE_NEW].is_built;
    stepper->step->obstacle = arena_format(
        arena, "%s does not build: %s", is_old ? view_commit(stepper->step->old, false).text : "it",
        keep(arena, reason));
}

static bool mark_builds(struct bisect_job *job, bool has_begun, struct error *err) {
    for (size_t tree = 0; tree < SIDES; tree++) {
        const char *mark = tree_folder(job, "building", tree);
        if (!(has_begun && !job->trees[tree].is_built ? file_write(mark, slice_of(""), err)
                                                      : file_remove_tree(mark, err))) {
            return false;
        }
    }
    return true;
}

static bool show_progress(struct stepper *stepper, const char *activity, struct error *err) {
    struct screen *screen = &stepper->job->answer.screen;
    if (!screen->is_terminal || !activity ||
        stepper->job->request->reports.verbosity == VERBOSITY_QUIET) {
        return true;
    }
    screen->status.length = 0;
    buffer_format(&screen->status, "%s: ", view_commit(stepper->step->new, false).text);
    escape_line(&screen->status, slice_of(activity));
    return screen_flush(screen, err);
}

static void finish(struct stepper *stepper, const struct run *run) {
    struct arena *arena = &stepper->job->driver->arena;
    string_list gone = run->bench.only_in[SIDE_OLD];
    stepper->step->run = arena_string(arena, run->id);
    for (size_t i = 0; i < gone.count; i++) {
        if (stepper->job->request->bench.terms.fail_on_missing) {
            add_failure(stepper, gone.items[i], "is gone", false);
        } else if (!stepper->job->steps.count) {
            driver_warn(stepper->job->driver,
                        "BAD lacks the test %s; --fail-on-missing finds where it went",
                        gone.items[i]);
        }
    }
    if (run->problems.count && !stepper->step->obstacle) {
        stepper->step->obstacle = keep(arena, run->problems.items[0]);
    }
    if (run->problems.count && stepper->bench.live.stream.broken) {
        stepper->fault = keep(arena, run->problems.items[run->problems.count - 1]);
    }
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct stepper *stepper = state;
    switch (event->kind) {
    case EVENT_STAGE:
        add_stage(stepper, event->stage);
        return true;
    case EVENT_PLANNED:
        return mark_builds(stepper->job, false, err);
    case EVENT_RESULT:
        add_result(stepper, event->result);
        return true;
    case EVENT_COMPARISON:
        add_comparison(stepper, event->comparison);
        return true;
    case EVENT_PROGRESS:
        return show_progress(stepper, event->progress->activity, err);
    case EVENT_RUN_FINISHED:
        finish(stepper, event->run);
        return true;
    default:
        return true;
    }
}

/** Leaves out the tests and the pairs that cannot bear on the symptoms. */
static void narrow(struct request *request, struct arena *arena, finding_list symptoms) {
    string_list ids = {0};
    bool may_be_absent = request->bench.terms.fail_on_missing;
    bool measures = false;
    for (size_t i = 0; i < symptoms.count; i++) {
        struct buffer id = {0};
        buffer_add_escaped(&id, symptoms.items[i].id, "\\^$.[]|()?*+");
        strings_format(arena, &ids, "^%s$", buffer_finish(&id, arena));
        may_be_absent |= symptoms.items[i].is_new;
        measures |= symptoms.items[i].metric != NULL;
    }
    if (ids.count <= MOST_TO_NARROW && !may_be_absent) {
        request->filter.include = STRINGS_NEW(arena, strings_join(arena, ids, "|"));
    }
    if (!measures && request->bench.terms.max_pairs > PAIRS_FOR_FAILURE) {
        request->bench.terms.max_pairs = PAIRS_FOR_FAILURE;
    }
}

/* The parent may already have a part of the loss, or noise may hide one. */
static void halve_thresholds(struct bench_options *options, struct arena *arena) {
    metric_list metrics = {0};
    LIST_EXTEND(arena, &metrics, options->metrics);
    for (size_t i = 0; i < metrics.count; i++) {
        metrics.items[i].threshold.share /= 2;
    }
    options->metrics = metrics;
    options->terms.threshold /= 2;
}

static struct request make_request(struct bisect_job *job, const struct bisect_step *step,
                                   const size_t trees[SIDES]) {
    struct arena *arena = &job->driver->arena;
    struct request request = *job->request;
    bool has_folders = !request.bench.build_command.count;
    request.operands =
        STRINGS_NEW(arena, job->trees[trees[SIDE_OLD]].path, job->trees[trees[SIDE_NEW]].path);
    request.bench.against = step->old;
    request.bench.base_folder = has_folders ? tree_folder(job, "build", trees[SIDE_OLD]) : NULL;
    request.build.folder = has_folders ? tree_folder(job, "build", trees[SIDE_NEW]) : NULL;
    if (step->confirms) {
        halve_thresholds(&request.bench, arena);
    }
    request.bench.explains &= step->confirms;
    if (job->symptoms.count) {
        narrow(&request, arena, job->symptoms);
    }
    return request;
}

static bool run_bench(struct stepper *stepper, const size_t trees[SIDES], struct error *err) {
    struct bisect_job *job = stepper->job;
    struct driver *driver = job->driver;
    struct bench_job *bench = &stepper->bench;
    struct request request = make_request(job, stepper->step, trees);
    bench_job_init(bench, driver, &request);
    bench->listener = (struct listener){handle, stepper};
    bench->user_tree = job->user_tree;
    for (enum side side = 0; side < SIDES; side++) {
        const struct bisect_tree *tree = &job->trees[trees[side]];
        bench->sides[side].is_built = tree->is_built;
        bench->terms.sides[side] =
            arena_format(&driver->arena, "commit %s", view_commit(tree->commit, false).text);
    }
    bool has_begun = bench_job_run(bench, err);
    for (enum side side = 0; side < SIDES; side++) {
        job->builds += bench->sides[side].was_tried;
        job->trees[trees[side]].is_built = bench->sides[side].is_built;
    }
    /* The bench's ending is not the bisection's. */
    driver->errors = (string_list){0};
    driver->fails = false;
    driver->status = 0;
    return has_begun;
}

bool bisect_take_step(struct bisect_job *job, struct bisect_step *step, struct error *err) {
    struct stepper stepper = {.job = job, .step = step};
    bool swaps = string_equal(job->trees[SIDE_NEW].commit, step->old) ||
                 string_equal(job->trees[SIDE_OLD].commit, step->new);
    const size_t trees[SIDES] = {swaps, !swaps};
    if (!bisect_check_out(job, trees[SIDE_OLD], step->old, err) ||
        !bisect_check_out(job, trees[SIDE_NEW], step->new, err) || !mark_builds(job, true, err)) {
        return false;
    }
    if (!run_bench(&stepper, trees, err)) {
        step->obstacle = keep(&job->driver->arena, err->message);
    }
    job->answer.screen.status.length = 0;
    return mark_builds(job, false, err) && (!interrupt_signal() || FAIL(err, "interrupted")) &&
           (!stepper.fault || FAIL(err, "%s", stepper.fault));
}
