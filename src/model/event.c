#include "model/event.h"

#include "base/text.h"

void stream_listen(struct stream *stream, struct listener listener) {
    LIST_PUSH(&stream->arena, &stream->listeners, listener);
}

void stream_emit(struct stream *stream, struct event event) {
    struct arena *arena = &stream->arena;
    event.run = &stream->run;
    run_tally(&stream->run, arena, &event);
    string_list failures = {0};
    for (size_t i = 0; i < stream->listeners.count; i++) {
        struct listener *listener = &stream->listeners.items[i];
        struct error err;
        if (listener->handle && !listener->handle(listener->state, &event, &err)) {
            listener->handle = NULL;
            stream->broken = true;
            LIST_PUSH(arena, &failures, arena_string(arena, err.message));
        }
    }
    for (size_t i = 0; i < failures.count; i++) {
        if (event.kind == EVENT_RUN_FINISHED) {
            LIST_PUSH(arena, &stream->unheard, failures.items[i]);
        } else {
            stream_emit(stream, (struct event){.kind = EVENT_PROBLEM, .text = failures.items[i]});
        }
    }
}

void stream_say(struct stream *stream, enum event_kind kind, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    buffer_string(&text);
    const char *valid = text_repair(&stream->arena, buffer_slice(&text)).data;
    stream_emit(stream, (struct event){.kind = kind, .text = valid});
    buffer_destroy(&text);
}

void stream_destroy(struct stream *stream) {
    arena_destroy(&stream->arena);
}

size_t run_results(const struct run *run) {
    size_t count = 0;
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        count += run->counts[status];
    }
    return count;
}

static void tally_stage(stage_list *stages, struct arena *arena, const struct stage *stage) {
    for (size_t i = 0; i < stages->count; i++) {
        if (strcmp(stages->items[i]->name, stage->name) == 0) {
            stages->items[i] = stage;
            return;
        }
    }
    LIST_PUSH(arena, stages, stage);
}

void run_tally(struct run *run, struct arena *arena, const struct event *event) {
    if (event->result && event->kind == EVENT_RESULT) {
        run->counts[event->result->status]++;
        run->failures += result_fails_run(event->result);
    } else if (event->stage) {
        tally_stage(&run->stages, arena, event->stage);
    } else if (event->comparison) {
        LIST_PUSH(arena, &run->comparisons, event->comparison);
    } else if (event->kind == EVENT_PROBLEM) {
        LIST_PUSH(arena, &run->problems, arena_string(arena, event->text));
    }
}

void run_clear_tally(struct run *run) {
    memset(run->counts, 0, sizeof run->counts);
    run->failures = 0;
    run->problems = (string_list){0};
    run->stages = (stage_list){0};
    run->comparisons = (comparison_list){0};
}

bool run_is_complete(const struct run *run) {
    return !run->signal && !run->incomplete && !run->counts[STATUS_NOT_RUN];
}

bool run_has_passed(const struct run *run) {
    return run_is_complete(run) && !run->failures && !run->problems.count &&
           !(run->fail_on_missing && run->missing.count) && !run_failed_stage(run) &&
           !comparisons_count(run->comparisons, TREND_SLOWER);
}

const struct stage *run_failed_stage(const struct run *run) {
    for (size_t i = 0; i < run->stages.count; i++) {
        if (stage_fails_run(run->stages.items[i])) {
            return run->stages.items[i];
        }
    }
    return NULL;
}

void run_take_missing_of_bench(struct run *run) {
    if (run->bench.fail_on_missing) {
        run->fail_on_missing = true;
        run->missing = run->bench.only_in[SIDE_OLD];
    }
}
