/* Collects a test's samples, however many, into a timeline of bounded length. A keeper's sampler
 * feeds it. */
#pragma once

#include "model/result.h"

enum {
    TIMELINE_MOST_SAMPLES = 200
};

/** A zeroed timeline is empty. */
struct timeline {
    sample_list samples;
    double spacing; /**< A sample that comes sooner is merged with the one before it. */
};

/** Samples come in the order of their time. Merging keeps the higher memory, so no peak is lost. */
void timeline_add(struct timeline *timeline, struct arena *arena, struct sample sample);
