#include "drivers/ci/gauge.h"

#include "os/host.h"

static void sample(struct gauge *gauge) {
    uint64_t total = host_memory_total();
    uint64_t available = host_memory_available();
    if (available && available < total && total - available > gauge->peak) {
        gauge->peak = total - available;
    }
}

void gauge_start(struct gauge *gauge) {
    *gauge = (struct gauge){.kills_before = host_memory_kills()};
    sample(gauge);
}

static bool handle(void *gauge, const struct event *event, struct error *err) {
    (void)err;
    if (event->kind == EVENT_PROGRESS) {
        sample(gauge);
    }
    return true;
}

struct listener gauge_listener(struct gauge *gauge) {
    return (struct listener){handle, gauge};
}

void gauge_read(struct gauge *gauge, struct stage *stage) {
    sample(gauge);
    uint64_t kills = host_memory_kills();
    stage->machine_memory = gauge->peak;
    stage->memory_kills = kills > gauge->kills_before ? (size_t)(kills - gauge->kills_before) : 0;
}
