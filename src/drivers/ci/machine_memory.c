#include "drivers/ci/machine_memory.h"

#include "os/host.h"

static void sample(struct machine_memory *sampler) {
    uint64_t total = host_memory_total();
    uint64_t available = host_memory_available();
    if (available && available < total && total - available > sampler->peak) {
        sampler->peak = total - available;
    }
}

void machine_memory_start(struct machine_memory *sampler) {
    *sampler = (struct machine_memory){.kills_before = host_memory_kills()};
    sample(sampler);
}

static bool handle(void *sampler, const struct event *event, struct error *err) {
    (void)err;
    if (event->kind == EVENT_PROGRESS) {
        sample(sampler);
    }
    return true;
}

struct listener machine_memory_listener(struct machine_memory *sampler) {
    return (struct listener){handle, sampler};
}

void machine_memory_read(struct machine_memory *sampler, struct stage *stage) {
    sample(sampler);
    uint64_t kills = host_memory_kills();
    stage->machine_memory = sampler->peak;
    stage->memory_kills =
        kills > sampler->kills_before ? (size_t)(kills - sampler->kills_before) : 0;
}
