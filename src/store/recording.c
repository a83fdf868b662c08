#include "store/recording.h"

#include "model/run_kind.h"

bool recording_plan(struct recording *recording, const char *id, const char *suite,
                    struct error *err) {
    struct arena *arena = &recording->arena;
    size_t *position = ARENA_NEW(arena, size_t, 1);
    *position = recording->tests.count;
    if (table_get(&recording->positions, id)) {
        return FAIL(err, "the test \"%s\" is there twice", id);
    }
    if (run_kind(&recording->run)->has_stages && !recording->tests.count) {
        LIST_PUSH(arena, &recording->events, (struct event){.kind = EVENT_PLANNED});
    }
    table_put(&recording->positions, id, position);
    LIST_PUSH(arena, &recording->tests, ARENA_NEW(arena, struct recorded_test, 1));
    LIST_PUSH(arena, &recording->run.tests, id);
    LIST_PUSH(arena, &recording->run.test_suites, suite ? suite : "tests");
    return true;
}

bool recording_find(const struct recording *recording, const char *id, size_t *position) {
    const size_t *found = table_get(&recording->positions, id);
    *position = found ? *found : 0;
    return found != NULL;
}

bool recording_add_result(struct recording *recording, enum event_kind kind, struct result result,
                          struct error *err) {
    if (!recording_find(recording, result.id, &result.position)) {
        return FAIL(err, "the run has no test \"%s\"", result.id);
    }
    struct recorded_test *test = recording->tests.items[result.position];
    if (test->result) {
        return FAIL(err, "the test \"%s\" already has its result", result.id);
    }
    struct result *kept = ARENA_NEW(&recording->arena, struct result, 1);
    *kept = result;
    kept->suite = recording->run.test_suites.items[result.position];
    test->past.attempts =
        result.attempts > test->past.attempts ? result.attempts : test->past.attempts;
    if (kind == EVENT_RESULT) {
        test->result = kept;
        test->event = recording->events.count;
    } else {
        test->past.failed_attempts +=
            result.status == STATUS_FAIL || result.status == STATUS_TIMEOUT;
        test->past.failed_an_attempt |=
            status_fails(result.status) && result.status != STATUS_NOT_RUN;
    }
    LIST_PUSH(&recording->arena, &recording->events, (struct event){.kind = kind, .result = kept});
    return true;
}

void recording_add_stage(struct recording *recording, const struct stage *stage) {
    LIST_PUSH(&recording->arena, &recording->events,
              (struct event){.kind = EVENT_STAGE, .stage = stage});
}

void recording_add_comparison(struct recording *recording, const struct comparison *comparison) {
    LIST_PUSH(&recording->arena, &recording->events,
              (struct event){.kind = EVENT_COMPARISON, .comparison = comparison});
}

void recording_add_text(struct recording *recording, enum event_kind kind, const char *text) {
    LIST_PUSH(&recording->arena, &recording->events, (struct event){.kind = kind, .text = text});
}

/* An event that is withdrawn becomes one of progress, which is never replayed. */
static void reopen_test(struct recording *recording, struct recorded_test *test) {
    const struct result *result = test->result;
    if (!result) {
        return;
    }
    recording->events.items[test->event].kind = result->had_slot ? EVENT_ATTEMPT : EVENT_PROGRESS;
    if (status_fails(result->status) && result->status != STATUS_NOT_RUN && !test->past.failure) {
        test->past.failure = result;
    }
    test->result = NULL;
}

void recording_resume(struct recording *recording, string_list ids) {
    for (size_t i = 0, position = 0; i < ids.count; i++) {
        if (recording_find(recording, ids.items[i], &position)) {
            reopen_test(recording, recording->tests.items[position]);
        }
    }
    for (; recording->resumed_at < recording->events.count; recording->resumed_at++) {
        struct event *event = &recording->events.items[recording->resumed_at];
        event->kind = event->kind == EVENT_PROBLEM ? EVENT_NOTE : event->kind;
    }
    recording->run.signal = 0;
    recording->run.suggested_jobs = 0;
    recording->run.incomplete = false;
}

void recording_seal(struct recording *recording) {
    static const char why[] = "the run's log has no result: it was killed, or is still going";
    struct run *run = &recording->run;
    for (size_t i = 0; i < recording->tests.count; i++) {
        const struct recorded_test *test = recording->tests.items[i];
        struct result gap = {
            .id = run->tests.items[i],
            .status = STATUS_NOT_RUN,
            .cause = {.kind = CAUSE_STOPPED, .subject = why},
            .reason = why,
            .attempts = test->past.attempts,
        };
        if (!test->result) {
            recording_add_result(recording, EVENT_RESULT, gap, ERROR_IGNORED);
        }
    }
    run_clear_tally(run);
    for (size_t i = 0; i < recording->events.count; i++) {
        run_tally(run, &recording->arena, &recording->events.items[i]);
    }
}

void recording_replay(const struct recording *recording, struct stream *stream) {
    stream->run = recording->run;
    run_clear_tally(&stream->run);
    stream_emit(stream, (struct event){.kind = EVENT_RUN_STARTED});
    for (size_t i = 0; i < recording->events.count; i++) {
        if (recording->events.items[i].kind != EVENT_PROGRESS) {
            stream_emit(stream, recording->events.items[i]);
        }
    }
}

void recording_destroy(struct recording *recording) {
    table_destroy(&recording->positions);
    arena_destroy(&recording->arena);
    *recording = (struct recording){0};
}
