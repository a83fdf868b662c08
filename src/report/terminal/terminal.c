/* The report for people. A terminal gets a progress line and what needs attention; a pipe gets a
 * plain line for every test. */
#include "base/escape.h"
#include "model/run_kind.h"
#include "report/report.h"
#include "report/terminal/bench.h"
#include "report/terminal/run_diff.h"
#include "report/terminal/stage.h"
#include "report/terminal/summary.h"
#include "report/terminal/view.h"

#include <inttypes.h>

enum {
    /* A pipe's lines are held back until the next progress event, or until there is this much. */
    FLUSH_SIZE = 32 * 1024,
    USUAL_SAME_ROWS = 20,
};

/* Often enough for a CI service that ends a silent job, and for people who watch its log. */
static const double ACTIVITY_INTERVAL = 10;

struct terminal {
    struct report report;
    struct screen *screen;
    enum verbosity verbosity;
    double last_activity; /**< When in the current stage a pipe last got a line of progress. */
};

static void print_build(struct screen *screen, const struct build *build) {
    screen_print(screen, INK_PLAIN, "Build %s on ", screen_safe(screen, build->name));
    screen_quote_message(screen, build->site ? build->site : "");
}

static void show_activity(struct terminal *terminal, const struct progress *progress) {
    struct screen *screen = terminal->screen;
    screen->status.length = 0;
    if (screen->is_terminal) {
        escape_line(&screen->status, slice_of(progress->activity));
    } else if (progress->seconds >= terminal->last_activity + ACTIVITY_INTERVAL) {
        terminal->last_activity = progress->seconds;
        screen_quote_message(screen, progress->activity);
    }
}

static bool print_stage(struct terminal *terminal, const struct stage *stage, struct error *err) {
    terminal->screen->status.length = 0;
    terminal->last_activity = 0;
    return (terminal->verbosity == VERBOSITY_QUIET && !stage_fails_run(stage)) ||
           stage_print(terminal->screen, stage, terminal->verbosity == VERBOSITY_VERBOSE, err);
}

static void print_start(struct screen *screen, const struct run *run) {
    size_t count = run->tests.count;
    screen_print(screen, INK_PLAIN, "Running %zu test%s", count, number_plural(count));
    if (run->shard) {
        screen_print(screen, INK_PLAIN, " of shard %s", run->shard);
    }
    if (count > 1 && run->jobs) {
        screen_print(screen, INK_PLAIN, ", %zu at a time", run->jobs < count ? run->jobs : count);
    }
    if (run->shuffled) {
        screen_print(screen, INK_PLAIN, ", with --shuffle=%" PRIu64, run->seed);
    }
    screen_print(screen, INK_PLAIN, "\n");
}

static bool is_shown(const struct terminal *terminal, const struct result *result, bool is_last) {
    if (result->status == STATUS_NOT_RUN) {
        return result->had_slot || terminal->verbosity == VERBOSITY_VERBOSE;
    }
    if (terminal->verbosity != VERBOSITY_NORMAL) {
        return terminal->verbosity == VERBOSITY_VERBOSE || (is_last && result_fails_run(result));
    }
    bool notable = result_fails_run(result) || result->change == CHANGE_CHANGED ||
                   result->status == STATUS_FLAKY || result->leftovers.count ||
                   result->notes.count || (result->status == STATUS_PASS && result->reason);
    return notable || (is_last && !terminal->screen->is_terminal);
}

static bool print_result(struct terminal *terminal, const struct event *event, struct error *err) {
    const struct result *result = event->result;
    struct screen *screen = terminal->screen;
    bool is_last = event->kind == EVENT_RESULT;
    bool failed = result_fails_run(result) || result->change == CHANGE_CHANGED;
    if (!is_shown(terminal, result, is_last)) {
        return true;
    }
    enum view_detail detail = terminal->verbosity == VERBOSITY_VERBOSE ? VIEW_WHOLE
                              : failed                                 ? VIEW_TAIL
                                                                       : VIEW_HEADING;
    if (!view_result(screen, result, is_last, detail, err)) {
        return false;
    }
    bool urgent = failed || screen->is_terminal || terminal->report.context->shares_terminal ||
                  screen->pending.length > FLUSH_SIZE;
    return !urgent || screen_flush(screen, err);
}

static void describe_progress(struct buffer *line, const struct run *run,
                              const struct progress *progress) {
    line->length = 0;
    buffer_format(line, "[%zu/%zu]", run_results(run), run->tests.count);
    if (run->failures) {
        buffer_format(line, " %zu failed,", run->failures);
    }
    buffer_format(line, " %s", number_whole_duration(progress->seconds).text);
    if (progress->seconds_left >= 0) {
        buffer_format(line, ", about %s left",
                      number_whole_duration(progress->seconds_left + 1).text);
    }
    for (size_t i = 0; i < progress->running_count && line->length < 1024; i++) {
        buffer_add(line, i ? ", " : "; running ");
        escape_line(line, slice_of(progress->running[i].id));
        if (progress->running[i].seconds >= 1) {
            buffer_format(line, " (%s)", number_whole_duration(progress->running[i].seconds).text);
        }
    }
}

static bool handle_run(struct terminal *terminal, const struct event *event, struct error *err) {
    struct screen *screen = terminal->screen;
    bool quiet = terminal->verbosity == VERBOSITY_QUIET;
    if (event->kind == EVENT_ATTEMPT || event->kind == EVENT_RESULT) {
        return print_result(terminal, event, err);
    }
    if (event->kind == EVENT_TEST_STARTED) {
        return true;
    }
    if (event->kind == EVENT_STAGE) {
        return print_stage(terminal, event->stage, err) && screen_flush(screen, err);
    }
    if (event->kind == EVENT_RUN_STARTED && run_kind(event->run)->has_stages && !quiet) {
        print_build(screen, &event->run->build);
    } else if ((event->kind == EVENT_RUN_STARTED || event->kind == EVENT_PLANNED) && !quiet) {
        print_start(screen, event->run);
    } else if (event->kind == EVENT_PROGRESS && event->progress->activity && !quiet) {
        show_activity(terminal, event->progress);
    } else if (event->kind == EVENT_NOTE && !quiet) {
        screen_print(screen, INK_WARNING, "note: ");
        screen_quote_message(screen, event->text);
    } else if (event->kind == EVENT_PROGRESS && screen->is_terminal &&
               !terminal->report.context->shares_terminal && !quiet) {
        describe_progress(&screen->status, event->run, event->progress);
    } else if (event->kind == EVENT_RUN_FINISHED) {
        screen->status.length = 0;
        summary_print(&terminal->report.context->digest, screen, event->run);
    }
    return screen_flush(screen, err);
}

/* The table has the last word, so meanwhile a terminal shows only what has gone wrong. */
static bool print_bench_result(struct terminal *terminal, const struct result *result,
                               struct error *err) {
    enum verbosity verbosity = terminal->verbosity;
    bool is_loud = verbosity == VERBOSITY_VERBOSE ||
                   (verbosity == VERBOSITY_NORMAL &&
                    (!terminal->screen->is_terminal || result->output.length));
    bool is_shown = result->status != STATUS_NOT_RUN && (is_loud || result_fails_run(result));
    return !is_shown || view_result(terminal->screen, result, true, VIEW_TAIL, err);
}

static bool handle_bench(struct terminal *terminal, const struct event *event, struct error *err) {
    static const size_t most_same[] = {[VERBOSITY_NORMAL] = USUAL_SAME_ROWS,
                                       [VERBOSITY_QUIET] = 0,
                                       [VERBOSITY_VERBOSE] = SIZE_MAX};
    struct screen *screen = terminal->screen;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
        if (terminal->verbosity != VERBOSITY_QUIET) {
            bench_print_start(screen, event->run);
        }
        return screen_flush(screen, err);
    case EVENT_PLANNED:
        return true;
    case EVENT_RESULT:
        return print_bench_result(terminal, event->result, err) && screen_flush(screen, err);
    case EVENT_RUN_FINISHED:
        screen->status.length = 0;
        bench_print_summary(screen, &terminal->report.context->digest, event->run,
                            most_same[terminal->verbosity]);
        return screen_flush(screen, err);
    default:
        return handle_run(terminal, event, err);
    }
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct terminal *terminal = state;
    terminal->screen = &terminal->report.context->screen;
    terminal->verbosity = terminal->report.context->verbosity;
    bool compares = run_kind(event->run)->has_comparisons;
    return (compares ? handle_bench : handle_run)(terminal, event, err);
}

static bool compare(struct report *report, struct error *err) {
    (void)err;
    struct report_context *context = report->context;
    run_diff_print(context->diff, context->fail_on_missing, &context->screen);
    return true;
}

const struct report_kind TERMINAL_REPORT = {
    .size = sizeof(struct terminal),
    .handle = handle,
    .compare = compare,
};
