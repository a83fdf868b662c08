/* The HTML report: the files of page/, with the run inside them as JSON. */
#include "model/run_kind.h"
#include "report/bench_table.h"
#include "report/html/page.h"
#include "report/html/past.h"
#include "report/outcome.h"
#include "report/output.h"
#include "report/quote.h"
#include "store/record.h"

#include <sys/stat.h>

/* These keep a page quick to open, however much its tests print. */
enum {
    OUTPUT_OF_ALL = 16 << 20, /**< Shared evenly among the tests. */
    LEAST_SHARE = 256,
    OUTPUT_OF_FAILURES = 16 << 20, /**< On top of that, for the failures that come first. */
    OUTPUT_OF_A_FAILURE = 256 << 10,
    MOST_NOTES = 200,
};

enum rank {
    RANK_ATTEMPT,
    RANK_RESULT,
};

struct html {
    struct report report;
    struct html_past past;
    struct buffer json; /**< What is yet to be made fit for the page. */
    string_list notes;
    uint64_t long_output; /**< How much failures have taken of what they may have together. */
};

static bool take_piece(void *buffer, struct slice piece, struct error *err) {
    (void)err;
    buffer_append(buffer, piece.data, piece.length);
    return true;
}

/** The last `most` bytes at most, from the start of a line if one is near, else of a character. */
static struct slice end_of(struct slice output, size_t most) {
    if (output.length <= most) {
        return output;
    }
    output = slice_from(output, output.length - most);
    const char *newline = memchr(output.data, '\n', output.length / 2);
    return quote_end(slice_from(output, newline ? (size_t)(newline + 1 - output.data) : 0), most);
}

/* Who opens the page seldom has the store, so a failure brings more than the log's tail. */
static void lengthen_output(struct result *result, struct buffer *room) {
    struct stat file;
    if (!result->output_cut || !result->output_file || stat(result->output_file, &file) != 0) {
        return;
    }
    uint64_t size = (uint64_t)file.st_size;
    uint64_t start = size > OUTPUT_OF_A_FAILURE ? size - OUTPUT_OF_A_FAILURE - 1 : 0;
    if (output_visit(result, start, size, take_piece, room, ERROR_IGNORED) &&
        room->length >= result->output.length) {
        result->output = buffer_slice(room);
        result->output_cut = start > 0;
    }
}

static void fit_output(struct html *html, const struct run *run, struct result *result,
                       struct buffer *room) {
    size_t most = OUTPUT_OF_ALL / (run->tests.count ? run->tests.count : 1);
    most = most < LEAST_SHARE ? LEAST_SHARE : most;
    bool is_favoured = status_fails(result->status) && html->long_output < OUTPUT_OF_FAILURES;
    if (is_favoured) {
        lengthen_output(result, room);
        most = OUTPUT_OF_A_FAILURE;
    }
    result->output_cut |= result->output.length > most;
    result->output = end_of(result->output, most);
    html->long_output += is_favoured ? result->output.length : 0;
}

static bool add_result(struct html *html, const struct event *event, struct error *err) {
    struct result result = *event->result;
    struct buffer *json = &html->json;
    struct buffer room = {0};
    bool is_last = event->kind == EVENT_RESULT;
    fit_output(html, event->run, &result, &room);
    buffer_add(json, ",\n{");
    record_whole(json, "position", result.position);
    if (!is_last) {
        record_flag(json, "retried", true);
    } else if (result_fails_run(&result)) {
        record_flag(json, "fails_run", true);
    }
    if (result_is_secondary(&result)) {
        record_flag(json, "secondary", true);
    }
    record_result(json, &result, RECORD_WHOLE_PATHS);
    buffer_put(json, '}');
    buffer_destroy(&room);
    html_page_move_json(&html->report.document.text, json);
    return document_add(&html->report.document, result.position,
                        is_last ? RANK_RESULT : RANK_ATTEMPT, err);
}

static void add_stages(struct html *html, const struct run *run) {
    struct buffer *json = &html->json;
    buffer_add(json, ",\n\"stages\": [");
    for (size_t i = 0; i < run->stages.count; i++) {
        struct stage stage = *run->stages.items[i];
        struct buffer room = {0};
        if (status_fails(stage.result.status)) {
            lengthen_output(&stage.result, &room);
        }
        buffer_add(json, i ? ",\n{" : "{");
        record_flag(json, "fails_run", stage_fails_run(&stage));
        record_flag(json, "is_lower_bound", stage.is_lower_bound);
        record_stage(json, &stage, RECORD_WHOLE_PATHS);
        buffer_put(json, '}');
        buffer_destroy(&room);
    }
    buffer_put(json, ']');
}

static void add_comparisons(struct html *html, const struct run *run) {
    struct arena *arena = &html->report.document.arena;
    struct buffer *json = &html->json;
    struct bench_table table = bench_table(arena, &html->report.context->digest, run);
    comparison_list rows = table.rows;
    if (table.counting) {
        record_string(json, "counting", table.counting);
    }
    buffer_add(json, ",\n\"comparisons\": [");
    for (size_t i = 0; i < rows.count; i++) {
        const struct comparison *row = rows.items[i];
        buffer_add(json, i ? ",\n{" : "{");
        record_comparison(json, row);
        record_string(json, "title", comparison_title(arena, row));
        if (row->estimate.trend == TREND_INCONCLUSIVE) {
            record_string(json, "advice", bench_advice(arena, &run->bench, row));
        }
        buffer_put(json, '}');
    }
    buffer_put(json, ']');
}

/* The results follow the run in one array, so each can start with its comma. */
static bool finish(struct html *html, const struct run *run, struct error *err) {
    struct arena *arena = &html->report.document.arena;
    struct buffer *json = &html->json;
    const char *verdict = outcome_in(html->report.context, run);
    buffer_add(json, "[{");
    record_string(json, "version", TARE_VERSION);
    record_string(json, "verdict", verdict);
    record_key(json, "run");
    buffer_put(json, '{');
    record_run_start(json, run);
    record_bench(json, run->bench);
    record_run_end(json, run);
    buffer_put(json, '}');
    record_summary(json, run);
    record_strings(json, "notes", html->notes);
    add_stages(html, run);
    if (run_kind(run)->has_comparisons) {
        add_comparisons(html, run);
    }
    html_past_write(&html->past, html->report.context, run, json);
    buffer_put(json, '}');
    const char *rest =
        html_page_open(&html->report.document.text,
                       arena_format(arena, "%s: %s", verdict, outcome_counts(arena, run)));
    html_page_move_json(&html->report.document.text, json);
    return document_finish(&html->report.document, arena_format(arena, "]%s", rest), err);
}

static void add_note(struct html *html, const char *text) {
    struct arena *arena = &html->report.document.arena;
    if (html->notes.count <= MOST_NOTES) {
        const char *note = html->notes.count < MOST_NOTES ? arena_string(arena, text)
                                                          : "further notes are in the run's log";
        LIST_PUSH(arena, &html->notes, note);
    }
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct html *html = state;
    html_past_observe(&html->past, event);
    switch (event->kind) {
    case EVENT_ATTEMPT:
    case EVENT_RESULT:
        return add_result(html, event, err);
    case EVENT_NOTE:
        add_note(html, event->text);
        return true;
    case EVENT_RUN_FINISHED:
        return finish(html, event->run, err);
    default:
        return true;
    }
}

static void close_report(void *state) {
    struct html *html = state;
    html_findings_destroy(&html->past.findings);
    arena_destroy(&html->past.arena);
    buffer_destroy(&html->json);
}

const struct report_kind HTML_REPORT = {
    .flags = "--html",
    .help = "write a page for a browser to F",
    .scope = REPORT_OF_ANY,
    .tells_refusal = true,
    .opening = "<",
    .sign = "require-trusted-types-for",
    .size = sizeof(struct html),
    .handle = handle,
    .close = close_report,
};
