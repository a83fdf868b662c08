/* The JSON report. */
#include "base/escape.h"
#include "model/run_kind.h"
#include "report/outcome.h"
#include "store/record.h"

enum rank {
    RANK_RESULT,
    RANK_ATTEMPT,
    RANK_CLOSING,
};

struct json {
    struct report report;
    bool *has_attempts; /**< By position. */
};

static bool add_result(struct json *json, const struct result *result, struct error *err) {
    struct document *document = &json->report.document;
    struct buffer *text = &document->text;
    buffer_add(text, result->position ? ",\n  {" : "\n  {");
    record_result(text, result, RECORD_WHOLE_PATHS);
    if (!json->has_attempts[result->position]) {
        buffer_put(text, '}');
        return document_add(document, result->position, RANK_RESULT, err);
    }
    record_key(text, "earlier_attempts");
    buffer_put(text, '[');
    if (!document_add(document, result->position, RANK_RESULT, err)) {
        return false;
    }
    buffer_add(text, "]}");
    return document_add(document, result->position, RANK_CLOSING, err);
}

static bool add_attempt(struct json *json, const struct result *result, struct error *err) {
    struct buffer *text = &json->report.document.text;
    buffer_add(text, json->has_attempts[result->position] ? ",\n    {" : "\n    {");
    json->has_attempts[result->position] = true;
    record_result(text, result, RECORD_WHOLE_PATHS);
    buffer_put(text, '}');
    return document_add(&json->report.document, result->position, RANK_ATTEMPT, err);
}

static void add_comparisons(struct buffer *text, comparison_list comparisons) {
    buffer_add(text, ",\n \"comparisons\": [");
    for (size_t i = 0; i < comparisons.count; i++) {
        buffer_add(text, i ? ",\n  {" : "\n  {");
        record_comparison(text, comparisons.items[i]);
        buffer_put(text, '}');
    }
    buffer_put(text, ']');
}

static bool finish(struct document *document, const struct run *run, struct error *err) {
    struct buffer *text = &document->text;
    buffer_format(text, "{\"format\": %d,\n \"run\": {", RECORD_FORMAT);
    record_run_start(text, run);
    record_bench(text, run->bench);
    record_run_end(text, run);
    buffer_add(text, "},\n ");
    record_summary(text, run);
    for (size_t i = 0; i < run->stages.count; i++) {
        buffer_add(text, i ? ",\n  {" : ",\n \"stages\": [\n  {");
        record_stage(text, run->stages.items[i], RECORD_WHOLE_PATHS);
        buffer_add(text, i + 1 < run->stages.count ? "}" : "}]");
    }
    if (run_kind(run)->has_comparisons) {
        add_comparisons(text, run->comparisons);
    }
    buffer_add(text, ",\n \"tests\": [");
    return document_finish(document, "]}\n", err);
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct json *json = state;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
    case EVENT_PLANNED:
        json->has_attempts = ARENA_NEW(&json->report.document.arena, bool, event->run->tests.count);
        return true;
    case EVENT_ATTEMPT:
        return add_attempt(json, event->result, err);
    case EVENT_RESULT:
        return add_result(json, event->result, err);
    case EVENT_RUN_FINISHED:
        return finish(&json->report.document, event->run, err);
    default:
        return true;
    }
}

static void write_ids(struct buffer *out, const char *key, pair_list pairs) {
    buffer_format(out, ",\n \"%s\": [", key);
    for (size_t i = 0; i < pairs.count; i++) {
        buffer_add(out, i ? ", " : "");
        escape_json(out, slice_of(pair_id(pairs.items[i])));
    }
    buffer_put(out, ']');
}

static void write_costs(struct buffer *out, pair_list pairs, bool is_time) {
    buffer_format(out, ",\n \"%s\": [", is_time ? "seconds" : "peak_memory");
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair pair = pairs.items[i];
        buffer_add(out, i ? ", {" : "{");
        record_string(out, "id", pair_id(pair));
        if (is_time) {
            record_seconds(out, "old", pair.old->usage.seconds);
            record_seconds(out, "new", pair.new->usage.seconds);
        } else {
            record_whole(out, "old", pair.old->usage.peak_memory);
            record_whole(out, "new", pair.new->usage.peak_memory);
        }
        buffer_put(out, '}');
    }
    buffer_put(out, ']');
}

static void write_moves(struct buffer *out, move_list moves) {
    buffer_add(out, ",\n \"measurements\": [");
    for (size_t i = 0; i < moves.count; i++) {
        buffer_add(out, i ? ",\n  {" : "\n  {");
        record_string(out, "id", moves.items[i].id);
        record_fields(out, measurement_fields, &moves.items[i].measurement, RECORD_WHOLE_PATHS);
        buffer_put(out, '}');
    }
    buffer_put(out, ']');
}

static bool compare(struct report *report, struct error *err) {
    const struct run_diff *comparison = report->context->diff;
    struct buffer *out = &report->document.text;
    buffer_put(out, '{');
    record_whole(out, "format", RECORD_FORMAT);
    record_string(out, "old_run", comparison->old->id);
    record_string(out, "new_run", comparison->new->id);
    for (enum change change = CHANGE_NONE + 1; change < CHANGE_COUNT; change++) {
        write_ids(out, change_name(change), comparison->changes[change]);
    }
    write_ids(out, "new", comparison->added);
    write_ids(out, "missing", comparison->missing);
    write_costs(out, comparison->time, true);
    write_costs(out, comparison->memory, false);
    write_moves(out, comparison->moves);
    return document_finish(&report->document, "}\n", err);
}

const struct report_kind JSON_REPORT = {
    .flags = "--json",
    .help = "write JSON to F; - is standard output",
    .scope = REPORT_OF_ANY,
    .size = sizeof(struct json),
    .handle = handle,
    .compare = compare,
};
