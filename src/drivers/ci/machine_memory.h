/* Samples the memory that the whole machine uses during a stage, so that an out-of-memory kill
 * can be explained. The pipeline has one. */
#pragma once

#include "model/event.h"

struct machine_memory {
    uint64_t peak;
    uint64_t kills_before;
};

void machine_memory_start(struct machine_memory *sampler);

/** Takes a sample at each event of progress. */
struct listener machine_memory_listener(struct machine_memory *sampler);

/** Gives `stage` the peak and the kills since the start. */
void machine_memory_read(struct machine_memory *sampler, struct stage *stage);
