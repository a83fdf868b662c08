#include "measure/usage/timeline.h"

#include "base/number.h"

static struct sample merged(struct sample earlier, struct sample later) {
    later.memory = earlier.memory > later.memory ? earlier.memory : later.memory;
    return later;
}

static void halve(struct timeline *timeline) {
    struct sample *items = timeline->samples.items;
    timeline->samples.count /= 2;
    for (size_t i = 0; i < timeline->samples.count; i++) {
        items[i] = merged(items[2 * i], items[2 * i + 1]);
    }
    timeline->spacing =
        items[timeline->samples.count - 1].seconds / (double)timeline->samples.count;
}

void timeline_add(struct timeline *timeline, struct arena *arena, struct sample sample) {
    sample_list *samples = &timeline->samples;
    sample.seconds = number_round_seconds(sample.seconds);
    sample.cpu_seconds = number_round_seconds(sample.cpu_seconds);
    if (!samples->items) {
        samples->items = ARENA_NEW(arena, struct sample, TIMELINE_MOST_SAMPLES);
    }
    size_t count = samples->count;
    if (count >= 2 &&
        samples->items[count - 1].seconds - samples->items[count - 2].seconds < timeline->spacing) {
        samples->items[count - 1] = merged(samples->items[count - 1], sample);
        return;
    }
    if (count == TIMELINE_MOST_SAMPLES) {
        halve(timeline);
    }
    samples->items[samples->count++] = sample;
}
