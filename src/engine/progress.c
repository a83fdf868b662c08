/* What is running, what is slow, and how long the rest will take. */
#include "engine/state.h"

#include <stdlib.h>

static const char *name_of(struct engine *engine, const struct slot *slot) {
    const char *id = engine_test_at(engine, slot_position(slot))->id;
    return slot_has_batch(slot) ? arena_format(&engine->scratch, "the batch of %s and %zu more", id,
                                               slot->batch.cases.count - 1)
                                : id;
}

static void note_if_slow(struct engine *engine, struct slot *slot, double age) {
    size_t position = slot_position(slot);
    double past = slot_has_batch(slot) ? -1 : engine->work->past_seconds[position];
    if (engine->policy->slow_after > 0 && age >= slot->slow_at) {
        stream_say(engine->stream, EVENT_NOTE, "slow: %s has been running for %s%s%s",
                   name_of(engine, slot), number_duration(slot->slow_at).text,
                   past >= 0 ? "; last time it took " : "",
                   past >= 0 ? number_duration(past).text : "");
        slot->slow_at = 2 * (age > 2 * slot->slow_at ? age : slot->slow_at);
    }
}

static int compare_ages(const void *left, const void *right) {
    double difference = ((const struct running_test *)right)->seconds -
                        ((const struct running_test *)left)->seconds;
    return (difference > 0) - (difference < 0);
}

void engine_emit_progress(struct engine *engine, double now) {
    struct running_test *running =
        ARENA_NEW(&engine->scratch, struct running_test, engine->policy->jobs);
    struct progress progress = {.seconds = now - engine->start, .running = running};
    struct remainder remainder = {0};
    for (unsigned i = 0; i < engine->policy->jobs; i++) {
        struct slot *slot = &engine->slots[i];
        if (slot->is_busy) {
            size_t position = slot_position(slot);
            double age = now - slot->started;
            running[progress.running_count++] = (struct running_test){name_of(engine, slot), age};
            forecast_add_running(&engine->forecast, position, age, &remainder);
            note_if_slow(engine, slot, age);
        }
    }
    qsort(running, progress.running_count, sizeof *running, compare_ages);
    progress.seconds_left =
        engine->why_ended ? -1 : forecast_seconds_left(&engine->forecast, &remainder);
    stream_emit(engine->stream, (struct event){.kind = EVENT_PROGRESS, .progress = &progress});
}
