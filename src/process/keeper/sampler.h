/* Samples the memory and CPU time of all the processes below a keeper. The supervisor calls it
 * while a program runs.
 *
 * The kernel reports only the peak of each process by itself, so the peak of a tree has to be
 * sampled. The pauses follow from what the samples cost, to stay under 1% of a core. */
#pragma once

#include "measure/usage/timeline.h"
#include "os/footprint.h"

/** Start with it zeroed, and the first two set. */
struct sampler {
    bool keeps_timeline;
    double slowness; /**< The factor on every pause; at least 1. */
    struct timeline timeline;
    double due;         /**< When to look next. */
    uint64_t peak;      /**< Since sampler_begin(). */
    double cpu_seconds; /**< The most that the whole test has been seen to have used. */

    struct arena arena;
    double own_cpu_seconds; /**< The keeper's, at the end of the last look. */
    double usual_cost;
    struct footprint last;

    /* The last walk over all pages. */
    struct footprint walked;
    uint64_t walked_bytes;
    double walked_at;
    double debt; /**< CPU time of walks that was not yet paid off by waiting, at that time. */
};

/** A program has been started at `now`. One that ends within a few milliseconds gets no look. */
void sampler_begin(struct sampler *sampler, double now);

/** Takes a look. The test has run for `seconds`, and its reaped processes took `cpu_seconds`. The
 *  timeline lives in `arena`. */
void sampler_look(struct sampler *sampler, struct arena *arena, double seconds, double cpu_seconds);

void sampler_destroy(struct sampler *sampler);
