/* The processor's counter of instructions, through perf_event_open(2). A bench asks whether there
 * is one, and the counter wrapper reads it. */
#pragma once

#include "base/error.h"
#include "base/list.h"

#include <stdint.h>

/** A processor with several kinds of core has a counter for each kind. */
struct instruction_counter {
    LIST(int) descriptors;
};

/** Counts in user space, in every program that this process starts from now on, and in all their
 *  threads and children. The process itself is not counted. It is closed with `arena`. */
bool instruction_counter_open(struct instruction_counter **counter, struct arena *arena,
                              struct error *err);

/** Fails if the counter had to take turns with other users of the hardware. */
bool instruction_counter_read(const struct instruction_counter *counter, uint64_t *count,
                              struct error *err);
