#include "report/ctest/lines.h"

#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"
#include "report/ctest/listing.h"
#include "report/digest.h"
#include "report/output.h"

#include <inttypes.h>

enum {
    /* A pipe's lines are held back until the next progress event, or until there is this much. */
    FLUSH_SIZE = 32 * 1024,
    /* So that a test that floods its output does not keep the runner from the others. */
    MOST_FOLLOWED_AT_ONCE = 1 << 20,
    NO_LIMIT = 10000000,
};

struct line_state {
    unsigned attempts; /**< That have started. */
    bool is_running;
    uint64_t shown; /**< How much of the attempt's output has been printed. */
};

/** Prints a test's output, as output_visit() hands it over. */
struct printer {
    struct ctest_lines *lines;
    const char *prefix;
    uint64_t *shown;
    bool is_final; /**< If not, a line that has no end yet is left for later. */
};

static bool flush_if_full(struct ctest_console *console, struct error *err) {
    return console->out.pending.length + console->for_log.length < FLUSH_SIZE ||
           ctest_console_flush(console, err);
}

static bool print_piece(void *context, struct slice piece, struct error *err) {
    struct printer *printer = context;
    struct ctest_console *console = printer->lines->console;
    while (piece.length) {
        const char *end = memchr(piece.data, '\n', piece.length);
        if (!end && !printer->is_final && piece.length < FLUSH_SIZE) {
            break;
        }
        size_t length = end ? (size_t)(end + 1 - piece.data) : piece.length;
        ctest_console_add(console, INK_PLAIN, slice_of(printer->prefix));
        ctest_console_add(console, INK_PLAIN, (struct slice){piece.data, length});
        ctest_console_add(console, INK_PLAIN, slice_of(end ? "" : "\n"));
        *printer->shown += length;
        piece = slice_from(piece, length);
    }
    return flush_if_full(console, err);
}

/** For -V: what the test has printed since the last call, with its number in front. */
static bool print_news(struct ctest_lines *lines, const struct result *result, bool is_final,
                       struct error *err) {
    uint64_t *shown = &lines->tests[result->position].shown;
    size_t number = ctest_plan_number(lines->plan, result->position);
    struct printer printer = {lines, arena_format(&lines->scratch, "%zu: ", number), shown,
                              is_final};
    return output_visit(result, *shown, is_final ? UINT64_MAX : *shown + MOST_FOLLOWED_AT_ONCE,
                        print_piece, &printer, err);
}

static bool follow(struct ctest_lines *lines, const struct run *run, struct error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < lines->followed.count; i++) {
        size_t position = lines->followed.items[i];
        const char *name =
            result_output_name(&lines->scratch, position, lines->tests[position].attempts);
        struct result so_far = {.position = position,
                                .output_file = path_join(&lines->scratch, run->folder, name)};
        ok = print_news(lines, &so_far, false, err);
    }
    return ok;
}

static void stop_following(struct ctest_lines *lines, size_t position) {
    index_list *followed = &lines->followed;
    for (size_t i = 0; i < followed->count; i++) {
        if (followed->items[i] == position) {
            followed->items[i] = followed->items[--followed->count];
        }
    }
}

/** " 3/12 Test  #7: ", or blanks in place of the count. */
static const char *prefix_of(struct ctest_lines *lines, size_t position, size_t count,
                             bool is_counted) {
    const struct ctest_plan *plan = lines->plan;
    size_t number = ctest_plan_number(plan, position);
    int width = ctest_listing_digits(plan->tests.count);
    const char *counts =
        is_counted ? arena_format(&lines->scratch, "%*zu/%zu ", width, count, plan->tests.count)
                   : arena_format(&lines->scratch, "%*s", 2 * (width > 2 ? width : 2), "");
    return arena_format(
        &lines->scratch, "%s%s %*s#%zu: ", counts, plan->is_memcheck ? "MemCheck" : "Test",
        ctest_listing_number_width(plan) - ctest_listing_digits(number), "", number);
}

static void show_progress(struct ctest_lines *lines, size_t position) {
    struct buffer *status = &lines->console->out.status;
    status->length = 0;
    buffer_add(status, prefix_of(lines, position, lines->ended, true));
    escape_line(status, slice_of(lines->plan->tests.items[position]->name));
}

static void print_limit(struct ctest_lines *lines, size_t position) {
    const struct test *test = lines->plan->tests.items[position];
    const struct policy *policy = &lines->request->policy;
    double limit = test_timeout(test, policy->timeout, policy->timeout_scale);
    ctest_console_print(lines->console, INK_PLAIN, "%zu: Test timeout computed to be: %.0f\n",
                        ctest_plan_number(lines->plan, position),
                        limit > 0 && limit < NO_LIMIT ? (double)(uint64_t)limit : NO_LIMIT);
}

/** ctest also prints the start of a test that it then does not start. */
static void print_start(struct ctest_lines *lines, size_t position, bool is_started) {
    const struct ctest_plan *plan = lines->plan;
    struct ctest_console *console = lines->console;
    struct line_state *state = &lines->tests[position];
    size_t number = ctest_plan_number(plan, position);
    bool is_verbose = plan->options->display.is_verbose;
    *state = (struct line_state){.attempts = state->attempts + 1, .is_running = true};
    if (is_verbose && state->attempts == 1) {
        ctest_console_print(console, INK_PLAIN, "test %zu\n", number);
    }
    if (lines->shows_progress) {
        show_progress(lines, position);
    } else {
        ctest_console_print(
            console, INK_PLAIN, "%*s%*zu: %s\n", 2 * ctest_listing_digits(plan->tests.count) + 8,
            "Start ", ctest_listing_number_width(plan), number, plan->tests.items[position]->name);
    }
    if (is_verbose && is_started) {
        ctest_listing_print_command(console, plan, position);
        print_limit(lines, position);
        stop_following(lines, position);
        lines->followed.items[lines->followed.count++] = position;
    }
}

static void print_verdict(struct ctest_lines *lines, const struct result *result,
                          struct ctest_verdict verdict) {
    const struct repeat *repeat = &lines->plan->repeat;
    const char *name = lines->plan->tests.items[result->position]->name;
    unsigned attempt = lines->tests[result->position].attempts;
    bool is_counted =
        lines->shows_progress ||
        (repeat->mode == REPEAT_UNTIL_FAIL ? attempt >= repeat->attempts : attempt == 1);
    size_t dots = (size_t)lines->name_width + 3 - strlen(name);
    const char *line = memset(arena_alloc(&lines->scratch, dots + 1), '.', dots);
    ctest_console_print(lines->console, INK_PLAIN, "%s%s %s%s%s%6.2f sec\n",
                        prefix_of(lines, result->position, lines->ended + 1, is_counted), name,
                        line, verdict.line, verdict.outcome == CTEST_FAILED ? verdict.reason : "",
                        result->usage.seconds);
}

static void print_notes(struct ctest_lines *lines, const struct result *result) {
    for (size_t i = 0; i < result->notes.count; i++) {
        ctest_console_complain(lines->console, "tare: %s: %s", result->id, result->notes.items[i]);
    }
    if (result->is_only_alone) {
        ctest_console_complain(lines->console, "tare: %s failed in a batch, and passed only alone",
                               result->id);
    }
    if (result->leftovers.count) {
        ctest_console_complain(lines->console,
                               "tare: %s left processes, which end with the run: %s", result->id,
                               strings_join(&lines->scratch, result->leftovers, ", "));
    }
}

static bool print_failure(struct ctest_lines *lines, const struct result *result,
                          struct error *err) {
    uint64_t shown = 0;
    struct printer printer = {lines, "", &shown, true};
    bool ok = output_visit(result, 0, UINT64_MAX, print_piece, &printer, err);
    ctest_console_print(lines->console, INK_PLAIN, "\n");
    return ok;
}

static bool print_result(struct ctest_lines *lines, const struct event *event, struct error *err) {
    const struct result *result = event->result;
    const struct ctest_plan *plan = lines->plan;
    const struct ctest_display *display = &plan->options->display;
    bool has_stopped = plan->stops_on_failure && lines->summary.failed;
    stop_following(lines, result->position);
    if (result->status == STATUS_NOT_RUN || (has_stopped && !result->had_slot)) {
        return true;
    }
    struct ctest_verdict verdict =
        ctest_verdict_of(&lines->scratch, plan->tests.items[result->position], result);
    if (!lines->tests[result->position].is_running) {
        print_start(lines, result->position, result->had_slot);
        stop_following(lines, result->position);
    }
    lines->tests[result->position].is_running = false;
    bool ok = !display->is_verbose || print_news(lines, result, true, err);
    if (result->cause.kind == CAUSE_FIXTURE) {
        ctest_console_print(lines->console, INK_PLAIN, "%s\n", verdict.reason);
    } else if (verdict.outcome == CTEST_NOT_RUN) {
        ctest_console_complain(lines->console, "%s", verdict.reason);
    }
    if (!lines->shows_progress || verdict.outcome > CTEST_SKIPPED) {
        print_verdict(lines, result, verdict);
    }
    if (display->shows_failures && verdict.outcome > CTEST_DISABLED &&
        (verdict.outcome != CTEST_NOT_RUN || result->output.length)) {
        ok = ok && print_failure(lines, result, err);
    }
    print_notes(lines, result);
    if (event->kind == EVENT_RESULT) {
        lines->ended++;
        ctest_summary_add(&lines->summary, result, verdict);
    }
    return ok;
}

static void print_end(struct ctest_lines *lines, const struct run *run) {
    const struct filter *filter = &lines->request->filter;
    size_t left_out = lines->plan->tests.count - lines->ended;
    lines->console->out.status.length = 0;
    ctest_summary_print(&lines->summary, lines->console, run->dashboard.subprojects, run->seconds,
                        lines->plan->options->display.is_verbose &&
                            (filter->include.count || filter->exclude.count));
    if (left_out && !lines->summary.failed) {
        ctest_console_complain(lines->console, "tare: the run ended before %zu test%s", left_out,
                               number_plural(left_out));
    }
    if (run->batch_saving > 0) {
        ctest_console_complain(lines->console, "tare: %s %s.", digest_saving_words(run),
                               number_duration(run->batch_saving).text);
    }
    if (run->shuffled) {
        ctest_console_complain(lines->console,
                               "tare: the order was that of --schedule-random-seed %" PRIu64,
                               run->seed);
    }
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct ctest_lines *lines = state;
    struct ctest_console *console = lines->console;
    bool is_urgent = console->out.is_terminal || lines->request->policy.debugger.count;
    bool ok = true;
    arena_reset(&lines->scratch);
    if (event->kind == EVENT_TEST_STARTED) {
        print_start(lines, event->position, true);
    } else if (event->kind == EVENT_ATTEMPT || event->kind == EVENT_RESULT) {
        ok = print_result(lines, event, err);
    } else {
        is_urgent = true;
    }
    if (event->kind == EVENT_PROGRESS) {
        ok = follow(lines, event->run, err);
    } else if (event->kind == EVENT_NOTE) {
        ctest_console_complain(console, "tare: %s", event->text);
    } else if (event->kind == EVENT_RUN_FINISHED) {
        print_end(lines, event->run);
    }
    return ok && (is_urgent ? ctest_console_flush(console, err) : flush_if_full(console, err));
}

struct listener ctest_lines_listen(struct ctest_lines *lines, struct ctest_console *console,
                                   const struct ctest_plan *plan, const struct request *request) {
    const struct ctest_display *display = &plan->options->display;

    *lines = (struct ctest_lines){
        .console = console,
        .plan = plan,
        .request = request,
        .name_width = (int)ctest_listing_name_width(plan),
        .shows_progress = display->shows_progress && console->out.is_terminal &&
                          !display->log_file && !display->is_quiet,
    };
    ctest_summary_init(&lines->summary, plan);
    lines->tests = ARENA_NEW(&lines->summary.arena, struct line_state, plan->tests.count);
    lines->followed.items = ARENA_NEW(&lines->summary.arena, size_t, plan->tests.count);
    return (struct listener){handle, lines};
}

void ctest_lines_destroy(struct ctest_lines *lines) {
    ctest_summary_destroy(&lines->summary);
    arena_destroy(&lines->scratch);
}
