/* Samples the memory that the whole machine uses during a stage, so that an out-of-memory kill
 * can be explained. The pipeline has one. */
#pragma once

#include "model/event.h"

struct gauge {
    uint64_t peak;
    uint64_t kills_before;
};

void gauge_start(struct gauge *gauge);

/** Takes a sample at each event of progress. */
struct listener gauge_listener(struct gauge *gauge);

/** Gives `stage` the peak and the kills since the start. */
void gauge_read(struct gauge *gauge, struct stage *stage);
