#include "engine/engine.h"

#include "base/memory.h"
#include "base/signal_name.h"
#include "engine/hooks.h"
#include "engine/state.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "plan/simulate.h"

#include <math.h>
#include <stdlib.h>

static const double PROGRESS_INTERVAL = 0.1;

enum {
    MANY_SLOTS = 4096
};

void engine_stop(struct engine *engine, const char *why, bool clean_up) {
    if (!engine->why_ended) {
        engine->why_ended = arena_string(&engine->stream->arena, why);
    }
    placement_stop(engine->placement, clean_up);
}

/** Ends the running tests: `at_once` all of them, else all but the clean-ups of fixtures. */
static void end_run(struct engine *engine, const char *why, bool at_once) {
    engine->ending = true;
    engine_stop(engine, why, !at_once);
    for (unsigned i = 0; i < engine->policy->jobs; i++) {
        const struct slot *slot = &engine->slots[i];
        if (slot->is_busy && slot->has_job &&
            (at_once || !engine_test_at(engine, slot_position(slot))->fixtures.cleans_up.count)) {
            engine->executor->cancel(engine->executor, &slot->task, at_once);
        }
    }
}

/* The tests that are running have it as their time limit. */
static void check_stop_time(struct engine *engine) {
    if (engine->policy->stop_at > 0 && !engine->ending && clock_now() >= engine->policy->stop_at) {
        engine->ending = true;
        engine_stop(engine, "the stop time has passed", false);
        stream_say(engine->stream, EVENT_NOTE,
                   "The stop time has been passed. Stopping all tests.");
    }
}

static void check_for_trouble(struct engine *engine) {
    int interrupts = interrupt_count();
    if (interrupts > engine->interrupts) {
        const char *name = arena_string(&engine->scratch, signal_name_of(interrupt_signal()).text);
        engine->interrupts = interrupts;
        end_run(engine, arena_format(&engine->scratch, "the run was interrupted by %s", name),
                interrupts > 1);
        stream_say(engine->stream, EVENT_NOTE, "%s: %s", name,
                   interrupts > 1 ? "killing the tests, and skipping clean-ups"
                                  : "ending the tests and cleaning up; once more skips clean-ups");
    }
    check_stop_time(engine);
    if (engine->stream->broken && !engine->ending) {
        end_run(engine, "the run was stopped, since its results could not be written", false);
    }
}

static void note_values(struct engine *engine, const struct result *result) {
    value_patterns values = engine->policy->values;
    for (size_t i = 0; i < values.count; i++) {
        for (size_t j = 0; j < result->measurements.count; j++) {
            engine->work->has_value[i] |=
                string_equal(result->measurements.items[j].name, values.items[i].name);
        }
    }
}

void engine_record(struct engine *engine, size_t position, struct result *result) {
    note_values(engine, result);
    recorder_record(&engine->recorder, EVENT_RESULT, position, result);
    if (engine->policy->stop_on_failure && result_fails_run(result) && !engine->why_ended) {
        engine_stop(
            engine,
            arena_format(&engine->scratch, "--stop-on-failure: %s failed first", result->id), true);
    }
}

static void finish(struct engine *engine, size_t position, struct result *result) {
    engine_record(engine, position, result);
    placement_finish(engine->placement, position, result->status);
}

/* Only a run on one machine may have such a test. */
static void take_resource_file(struct engine *engine, const char *path, struct result *result) {
    const struct work *work = engine->work;
    device_list devices = {0};
    struct error err;
    if (work->read_devices(work->arena, path, &devices, &err)) {
        resources_replace(&engine->executor->nodes.items[0].resources, devices);
    } else {
        result_settle(&engine->scratch, result, STATUS_FAIL,
                      cause_of_message(&engine->scratch, CAUSE_INVALID, err.message));
    }
}

void engine_stamp(struct engine *engine, const struct slot *slot, struct result *result) {
    result->attempts = slot->attempt;
    result->had_slot = true;
    result->start = slot->started - engine->start + result->timing_wait;
    result->slot = (unsigned)slot->task.slot;
    result->host = engine_node_name(engine, slot->task.placed.node);
    result->wait = slot->attempt == 1 ? slot->task.placed.assignment.wait : (struct wait){0};
    result->holding = engine_holding(engine, slot);
}

struct slot *engine_take_slot(struct engine *engine, const struct placed *placed) {
    size_t index = heap_pop(&engine->free_slots);
    engine->slots[index] = (struct slot){.task = {.slot = index, .placed = *placed},
                                         .position = placed->assignment.position};
    /* The scheduler knows only whose turn a batch had, and not which cases it ran. */
    struct wait *wait = &engine->slots[index].task.placed.assignment.wait;
    wait->test = wait->test && engine->batches ? engine->last_ended : wait->test;
    return &engine->slots[index];
}

void engine_free_slot(struct engine *engine, struct slot *slot) {
    slot->is_busy = false;
    engine->last_ended = engine_test_at(engine, slot_position(slot))->id;
    heap_push(&engine->free_slots, slot->task.slot);
}

void engine_start_attempt(struct engine *engine, struct slot *slot) {
    const struct work *work = engine->work;
    struct task *task = &slot->task;
    size_t position = slot_position(slot);
    task->test = work->attempts.choose(work->attempts.context, engine_test_at(engine, position));
    task->is_late = engine->ending;
    slot->attempt++;
    slot->started = clock_now();
    slot->slow_at = fmax(2 * work->past_seconds[position], engine->policy->slow_after);
    if (!slot_has_batch(slot)) {
        stream_emit(engine->stream, (struct event){.kind = EVENT_TEST_STARTED,
                                                   .position = work->places[position],
                                                   .slot = (unsigned)task->slot});
    }
    struct job job = engine_describe_job(engine, slot);
    struct error err;
    slot->is_busy = true;
    slot->has_job = engine->executor->start(engine->executor, task, &job, &engine->scratch, &err);
    if (!slot->has_job) {
        struct result result =
            result_of_cause(&engine->scratch, STATUS_ERROR,
                            cause_of_message(&engine->scratch, CAUSE_SYSTEM, err.message));
        engine_end_attempt(engine, slot, &result);
    }
}

/* A setup that ran again has its result already. Only its users can still be affected. */
static void end_restoring(struct engine *engine, struct slot *slot, const struct result *result) {
    stream_say(engine->stream, EVENT_NOTE, "the setup %s ran again, on %s: %s%s%s",
               slot->task.test->id, engine_node_name(engine, slot->task.placed.node),
               status_name(result->status), result->reason ? ": " : "",
               result->reason ? result->reason : "");
    engine_free_slot(engine, slot);
    placement_finish(engine->placement, slot_position(slot), result->status);
}

static void stop_for_room(struct engine *engine, struct result *result) {
    result->is_final = true;
    if (!engine->ending) {
        stream_say(engine->stream, EVENT_PROBLEM, "%s; make room, and --resume finishes the run",
                   result->reason);
        end_run(engine, "the run was stopped, since there was no room on the disk", false);
    }
}

static void note_times(const struct work *work, size_t position, const struct result *result) {
    if (result->usage.measured && result->status != STATUS_NOT_RUN) {
        work->seconds[position] = result->usage.seconds;
    }
    double own = work->startups && result->status == STATUS_PASS
                     ? framework_read_seconds(result->output)
                     : -1;
    if (work->startups && own >= 0) {
        work->startups[position] = fmax(0, result->usage.seconds - own);
    }
}

void engine_end_attempt(struct engine *engine, struct slot *slot, struct result *result) {
    if (slot->task.placed.restores) {
        end_restoring(engine, slot, result);
        return;
    }
    if (slot_has_batch(slot)) {
        batches_end_batch(engine, slot, result);
        return;
    }
    const struct work *work = engine->work;
    size_t position = slot_position(slot);
    const struct test *test = engine_test_at(engine, position);
    engine_stamp(engine, slot, result);
    if (test->resource_file && result->status == STATUS_PASS) {
        take_resource_file(engine, test->resource_file, result);
    }
    if (result->leftovers.count && instruments_have_checker(&work->instruments)) {
        struct job job = engine_describe_job(engine, slot);
        late_findings_expect(&engine->late, engine->stream, test->id, &job, result);
    }
    if (test == work->debugged) {
        result->is_final = true;
        result->reason =
            result->reason ? result->reason : "judged by the debugger's exit code alone";
    }
    if (result->cause.kind == CAUSE_NO_ROOM) {
        stop_for_room(engine, result);
    }
    unsigned spent = work->pasts[position].failed_attempts;
    result->attempts += spent;
    enum next_attempt next = work->attempts.take(work->attempts.context, test, result);
    result->attempts -= spent;
    check_stop_time(engine);
    if (next != NEXT_NONE &&
        (!engine->ending || (next == NEXT_REQUIRED && engine->interrupts < 2))) {
        recorder_record(&engine->recorder, EVENT_ATTEMPT, position, result);
        engine_start_attempt(engine, slot);
        return;
    }
    /* Its verdict would depend on the attempts that it does not get, so --resume must give them. */
    if (next != NEXT_NONE && engine->policy->repeat.attempts > 1 &&
        !test->fixtures.cleans_up.count) {
        recorder_record(&engine->recorder, EVENT_ATTEMPT, position, result);
        *result =
            result_of_cause(&engine->scratch, STATUS_NOT_RUN,
                            (struct cause){.kind = CAUSE_STOPPED, .subject = engine->why_ended});
        result->attempts = slot->attempt;
    }
    note_times(work, position, result);
    forecast_observe(&engine->forecast, result->usage.seconds * slot->attempt);
    if (slot->batch.cases.count) {
        batches_end_alone(engine, slot, result);
        return;
    }
    engine_free_slot(engine, slot);
    finish(engine, position, result);
}

static size_t count_running(const struct engine *engine) {
    return engine->policy->jobs - engine->free_slots.count;
}

static bool next_test(struct engine *engine, struct placed *placed) {
    struct assignment *next = &engine->held.assignment;
    check_for_trouble(engine);
    bool was_held = engine->holds_back;
    if (!was_held && !placement_next(engine->placement, &engine->held)) {
        return false;
    }
    const struct test *test = engine_test_at(engine, next->position);
    if (was_held && engine->why_ended && !test->fixtures.cleans_up.count) {
        *next = (struct assignment){.position = next->position, .status = STATUS_NOT_RUN};
    }
    engine->holds_back = next->start && !engine->why_ended &&
                         !throttle_admits(&engine->throttle, test_width(test, engine->policy->jobs),
                                          count_running(engine));
    if (engine->holds_back) {
        next->wait = (struct wait){.kind = WAIT_LOAD};
    }
    *placed = engine->held;
    return !engine->holds_back;
}

static void start_tests(struct engine *engine) {
    for (struct placed placed; next_test(engine, &placed);) {
        const struct assignment *next = &placed.assignment;
        if (batches_have(engine, next->position)) {
            batches_take_turn(engine, &placed);
            continue;
        }
        if (!placed.restores && !placed.is_suspect) {
            forecast_remove(&engine->forecast, next->position);
        }
        if (next->start) {
            engine_start_attempt(engine, engine_take_slot(engine, &placed));
        } else {
            struct cause stopped = {.kind = CAUSE_STOPPED, .subject = engine->why_ended};
            struct result result =
                result_of_cause(&engine->scratch, next->status,
                                next->cause.kind || !engine->why_ended ? next->cause : stopped);
            finish(engine, next->position, &result);
        }
    }
    throttle_end_turn(&engine->throttle, count_running(engine));
}

static void hear(struct engine *engine, struct news *news) {
    switch (news->kind) {
    case NEWS_RESULT:
        engine->slots[news->slot].has_job = false;
        engine_end_attempt(engine, &engine->slots[news->slot], &news->result);
        break;
    case NEWS_JOB_LOST:
        engine_lose_job(engine, &engine->slots[news->slot]);
        break;
    case NEWS_NODE_LOST:
        engine_lose_node(engine, news);
        break;
    }
}

static void run_tests(struct engine *engine) {
    double next_progress = clock_now() + PROGRESS_INTERVAL;
    for (start_tests(engine); !placement_is_done(engine->placement); start_tests(engine)) {
        arena_reset(&engine->scratch);
        double now = clock_now();
        if (now >= next_progress) {
            engine_emit_progress(engine, now);
            /* With tens of thousands of slots, it would take the time that feeding them needs. */
            next_progress = now + PROGRESS_INTERVAL * (engine->policy->jobs > MANY_SLOTS ? 10 : 1);
        }
        struct news news;
        if (engine->executor->wait(engine->executor, next_progress, &engine->scratch, &news)) {
            hear(engine, &news);
        }
    }
}

static void estimate_saving(const struct work *work, unsigned jobs, struct run *run) {
    double one_at_a_time = 0;
    for (size_t i = 0; i < work->graph->tests.count; i++) {
        one_at_a_time += work->seconds[i] > 0 ? work->seconds[i] : 0;
    }
    double saved = one_at_a_time - simulate_run(work->graph, work->seconds, jobs,
                                                &work->executor->nodes.items[0].resources);
    if (saved > 0.05 * one_at_a_time) {
        run->suggested_jobs = jobs;
        run->seconds_to_save = number_round_seconds(saved);
    }
}

void engine_run(struct pool *pool, const struct work *work, const struct policy *policy,
                struct stream *stream) {
    struct engine engine = {
        .executor = work->executor,
        .work = work,
        .policy = policy,
        .stream = stream,
        .placement = placement_create(work->graph, work->order, &work->executor->nodes),
        .slots = memory_alloc(policy->jobs, sizeof *engine.slots),
        .late = work->late,
        .throttle = {.most_load = policy->most_load, .jobserver = work->jobserver},
        .start = clock_now() - stream->run.seconds,
    };
    engine.recorder = (struct recorder){work, stream, &engine.scratch};
    if (policy->keeps_order) {
        placement_keep_order(engine.placement);
    }
    batches_open(&engine);
    forecast_init(&engine.forecast, work->graph->tests, work->past_seconds, policy->jobs);
    for (unsigned i = 0; i < policy->jobs; i++) {
        heap_push(&engine.free_slots, i);
    }
    for (size_t i = 0; i < work->graph->tests.count; i++) {
        work->seconds[i] = -1;
    }

    struct hooks hooks = {.pool = pool, .stream = stream};
    if (!stream->broken && !hooks_run_before(&hooks, work->graph->tests) && !interrupt_count()) {
        engine_stop(&engine, "a pre-test command failed", false);
    } else {
        hooks_count_as_begun(&hooks, work->whole_run);
    }
    run_tests(&engine);
    stream->run.nodes = engine_capacities(&engine);
    double end = clock_now();
    work->executor->finish(work->executor);
    /* Giving nodes back is no more part of the run than waiting for them was. */
    engine.start += clock_now() - end;
    hooks_run_after(&hooks);
    late_findings_report(engine.late, stream, &work->instruments);
    stream->run.seconds = number_round_seconds(clock_now() - engine.start);
    stream->run.signal = interrupt_signal();
    if (work->suggested_jobs && !engine.why_ended) {
        estimate_saving(work, work->suggested_jobs, &stream->run);
    }

    batches_close(&engine);
    heap_destroy(&engine.free_slots);
    free(engine.slots);
    placement_destroy(engine.placement);
    arena_destroy(&engine.scratch);
}
