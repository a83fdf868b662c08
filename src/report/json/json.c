/* The JSON report. */
#include "report/document.h"
#include "store/record_bench.h"
#include "store/record_stage.h"

enum rank {
    RANK_RESULT,
    RANK_ATTEMPT,
    RANK_CLOSING,
};

struct json {
    struct document *document;
    bool *has_attempts; /**< By position. */
};

static bool add_result(struct json *json, const struct result *result, struct error *err) {
    struct document *document = json->document;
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
    struct buffer *text = &json->document->text;
    buffer_add(text, json->has_attempts[result->position] ? ",\n    {" : "\n    {");
    json->has_attempts[result->position] = true;
    record_result(text, result, RECORD_WHOLE_PATHS);
    buffer_put(text, '}');
    return document_add(json->document, result->position, RANK_ATTEMPT, err);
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
    if (run->bench) {
        add_comparisons(text, run->comparisons);
    }
    buffer_add(text, ",\n \"tests\": [");
    return document_finish(document, "]}\n", err);
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct json *json = state;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
        document_begin(json->document, event->run);
        __attribute__((fallthrough));
    case EVENT_PLANNED:
        json->has_attempts = ARENA_NEW(&json->document->arena, bool, event->run->tests.count);
        return true;
    case EVENT_ATTEMPT:
        return add_attempt(json, event->result, err);
    case EVENT_RESULT:
        return add_result(json, event->result, err);
    case EVENT_RUN_FINISHED:
        return finish(json->document, event->run, err);
    default:
        return true;
    }
}

struct listener json_listener(struct document *document) {
    struct json *json = ARENA_NEW(&document->arena, struct json, 1);
    json->document = document;
    return (struct listener){handle, json};
}
