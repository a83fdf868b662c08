#include "engine/engine.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/signal_name.h"
#include "engine/engine_state.h"
#include "engine/hooks.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/process_tree.h"
#include "plan/simulate.h"

#include <stdlib.h>

static const double PROGRESS_INTERVAL = 0.1;

enum {
    MANY_SLOTS = 4096
};

void engine_stop(struct engine *engine, const char *why, bool clean_up) {
    if (!engine->why_ended) {
        engine->why_ended = arena_string(&engine->stream->arena, why);
    }
    if (engine->placement) {
        placement_stop(engine->placement, clean_up);
    } else {
        schedule_stop(engine->schedule, clean_up);
    }
}

/** Ends the running tests: `at_once` all of them, else all but the clean-ups of fixtures. */
static void end_run(struct engine *engine, const char *why, bool at_once) {
    engine->ending = true;
    engine_stop(engine, why, !at_once);
    for (unsigned i = 0; i < engine->policy->jobs; i++) {
        struct slot *slot = &engine->slots[i];
        struct remote *remote = engine->work->remote;
        if (!slot->is_busy ||
            (!at_once &&
             engine_test_at(engine, slot->placed.assignment.position)->fixtures.cleans_up.count)) {
            continue;
        }
        if (remote) {
            remote->cancel(remote->context, slot->placed.node, i, at_once);
        } else {
            pool_cancel(slot->lease, at_once);
        }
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
    if (engine->stream->broken && !engine->ending) {
        end_run(engine, "the run was stopped, since its results could not be written", false);
    }
}

static void finish(struct engine *engine, size_t position, struct result *result) {
    recorder_record(&engine->recorder, EVENT_RESULT, position, result);
    if (engine->policy->stop_on_failure && result_fails_run(result) && !engine->why_ended) {
        engine_stop(
            engine,
            arena_format(&engine->scratch, "--stop-on-failure: %s failed first", result->id), true);
    }
    if (engine->placement) {
        placement_finish(engine->placement, position, result->status);
    } else {
        schedule_finish(engine->schedule, position, result->status);
    }
}

static void take_resource_file(struct engine *engine, const char *path, struct result *result) {
    const struct work *work = engine->work;
    device_list devices = {0};
    struct error err;
    if (work->read_devices(work->arena, path, &devices, &err)) {
        resources_replace(work->resources, devices);
    } else {
        result->status = STATUS_FAIL;
        result->reason = arena_string(&engine->scratch, err.message);
    }
}

static bool wants_another(const struct policy *policy, const struct test *test, unsigned attempt,
                          struct result *result) {
    if (policy->turns) {
        return policy->turns->take(policy->turns->context, test, result);
    }
    return test != policy->debugged && !result->is_final &&
           repeat_again(&policy->repeat, attempt, result->status);
}

void engine_stamp(const struct engine *engine, size_t index, struct result *result) {
    const struct slot *slot = &engine->slots[index];
    const struct remote *remote = engine->work->remote;
    result->attempts = slot->attempt;
    result->had_slot = true;
    result->start = slot->started - engine->start;
    result->slot = (unsigned)index;
    result->host = remote ? remote->nodes.items[slot->placed.node].name : engine->stream->run.host;
}

static void start_attempt(struct engine *engine, size_t index);

void engine_end_attempt(struct engine *engine, size_t index, struct result *result) {
    const struct policy *policy = engine->policy;
    struct slot *slot = &engine->slots[index];
    size_t position = slot->placed.assignment.position;
    const struct test *test = engine_test_at(engine, position);
    slot->is_busy = false;
    engine_stamp(engine, index, result);
    if (test->resource_file && result->status == STATUS_PASS) {
        take_resource_file(engine, test->resource_file, result);
    }
    if (result->leftovers.count && instruments_have_checker(&policy->instruments)) {
        struct job job = engine_describe_job(engine, slot);
        late_findings_expect(&engine->late, engine->stream, test->id, &job, result);
    }
    /* Each build must get its turn at a clean-up. */
    bool is_spared = policy->turns && test_is_fixture(test) && engine->interrupts < 2;
    if (wants_another(policy, test, slot->attempt, result) && (!engine->ending || is_spared)) {
        recorder_record(&engine->recorder, EVENT_ATTEMPT, position, result);
        start_attempt(engine, index);
        return;
    }
    if (!policy->turns) {
        result->status = repeat_status(&policy->repeat, slot->attempt, result->status);
    }
    if (test == policy->debugged && !result->reason) {
        result->reason = "judged by the debugger's exit code alone";
    }
    if (result->usage.measured && result->status != STATUS_NOT_RUN && !policy->turns) {
        engine->work->seconds[position] = result->usage.seconds;
    }
    forecast_observe(&engine->forecast, result->usage.seconds * slot->attempt);
    heap_push(&engine->free_slots, index);
    finish(engine, position, result);
}

static void start_attempt(struct engine *engine, size_t index) {
    struct slot *slot = &engine->slots[index];
    double twice_usual = 2 * engine->work->past_seconds[slot->placed.assignment.position];
    double slow_after = engine->policy->slow_after;
    const struct turns *turns = engine->policy->turns;
    const struct test *test = engine_test_at(engine, slot->placed.assignment.position);
    slot->test = turns ? turns->choose(turns->context, test) : test;
    slot->attempt++;
    slot->began_late = engine->ending;
    slot->started = clock_now();
    slot->slow_at = twice_usual > slow_after ? twice_usual : slow_after;
    size_t place = engine->work->places[slot->placed.assignment.position];
    stream_emit(
        engine->stream,
        (struct event){.kind = EVENT_TEST_STARTED, .position = place, .slot = (unsigned)index});
    struct job job = engine_describe_job(engine, slot);
    slot->is_busy = true;
    if (engine->placement) {
        engine_start_remote(engine, index, job);
        return;
    }
    struct error err;
    slot->lease = pool_start(engine->pool, &job, index, &err);
    if (!slot->lease) {
        engine_end_attempt(engine, index,
                           &(struct result){.status = STATUS_ERROR, .reason = err.message});
    }
}

static bool next_test(struct engine *engine, struct placed *placed) {
    *placed = (struct placed){0};
    check_for_trouble(engine);
    return engine->placement ? placement_next(engine->placement, placed)
                             : schedule_next(engine->schedule, &placed->assignment);
}

static void start_tests(struct engine *engine) {
    for (struct placed placed; next_test(engine, &placed);) {
        const struct assignment *next = &placed.assignment;
        if (!placed.restores &&
            !(engine->placement && placement_suspects(engine->placement, next->position))) {
            forecast_remove(&engine->forecast, next->position);
        }
        if (next->start) {
            size_t index = heap_pop(&engine->free_slots);
            engine->slots[index] = (struct slot){.placed = placed};
            start_attempt(engine, index);
        } else {
            const char *reason = next->reason ? next->reason : engine->why_ended;
            finish(engine, next->position,
                   &(struct result){.status = next->status, .reason = reason});
        }
    }
}

static void hear_keeper(struct engine *engine, size_t index, struct result *result) {
    if (!engine->slots[index].began_late && result->status != STATUS_NOT_RUN &&
        eviction_has_come(&engine->eviction, result)) {
        result->status = STATUS_NOT_RUN;
        result->reason = "interrupted while it ran";
        result->is_final = true;
    }
    engine_end_attempt(engine, index, result);
}

static void run_tests(struct engine *engine) {
    double next_progress = clock_now() + PROGRESS_INTERVAL;
    for (start_tests(engine); !schedule_is_done(engine->schedule); start_tests(engine)) {
        arena_reset(&engine->scratch);
        double now = clock_now();
        if (now >= next_progress) {
            engine_emit_progress(engine, now);
            /* With tens of thousands of slots, it would take the time that feeding them needs. */
            next_progress = now + PROGRESS_INTERVAL * (engine->policy->jobs > MANY_SLOTS ? 10 : 1);
        }
        struct result result;
        size_t index = 0;
        if (engine->placement) {
            engine_hear_remote(engine, next_progress);
        } else if (pool_wait(engine->pool, next_progress, &engine->scratch, &result, &index)) {
            hear_keeper(engine, index, &result);
        }
    }
}

static void estimate_saving(const struct work *work, unsigned jobs, struct run *run) {
    double one_at_a_time = 0;
    for (size_t i = 0; i < work->graph->tests.count; i++) {
        one_at_a_time += work->seconds[i] > 0 ? work->seconds[i] : 0;
    }
    double saved = one_at_a_time - simulate_run(work->graph, work->seconds, jobs, work->resources);
    if (saved > 0.05 * one_at_a_time) {
        run->suggested_jobs = jobs;
        run->seconds_to_save = number_round_seconds(saved);
    }
}

void engine_run(struct pool *pool, const struct work *work, const struct policy *policy,
                struct stream *stream) {
    struct engine engine = {
        .pool = pool,
        .work = work,
        .policy = policy,
        .stream = stream,
        .schedule =
            schedule_create(work->graph, work->order,
                            work->remote ? SCHEDULE_UNBOUNDED : policy->jobs, work->resources),
        .slots = memory_alloc(policy->jobs, sizeof *engine.slots),
        .cpus = linux_cpu_count(),
        .eviction = eviction_watch(),
        .start = clock_now() - stream->run.seconds,
    };
    if (work->remote) {
        engine.placement = placement_create(engine.schedule, work->graph, work->order,
                                            &work->remote->nodes, work->remote->unavailable);
    }
    engine.recorder = (struct recorder){work, policy, stream, &engine.scratch};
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
    }
    run_tests(&engine);
    double end = clock_now();
    if (work->remote) {
        work->remote->close(work->remote->context);
        placement_destroy(engine.placement);
        /* Giving the nodes back is no more part of the run than waiting for them was. */
        engine.start += clock_now() - end;
    }
    hooks_run_after(&hooks);
    late_findings_report(engine.late, stream, &policy->instruments);
    stream->run.seconds = number_round_seconds(clock_now() - engine.start);
    stream->run.signal = interrupt_signal();
    if (policy->suggested_jobs && !engine.why_ended) {
        estimate_saving(work, policy->suggested_jobs, &stream->run);
    }

    heap_destroy(&engine.free_slots);
    free(engine.slots);
    schedule_destroy(engine.schedule);
    arena_destroy(&engine.scratch);
}
