/* Makes what an executor or the scheduler says of a test into the event that the run records. Only
 * the engine calls it. */
#pragma once

#include "engine/engine.h"

struct recorder {
    const struct work *work;
    struct stream *stream;
    struct arena *arena; /**< For strings that need last only until the event is delivered. */
};

/** `position` is in the work's graph, and `result->attempts` counts since the run was last resumed.
 *  Completes `result`, which for a last one may change its status, and emits it. */
void recorder_record(const struct recorder *recorder, enum event_kind kind, size_t position,
                     struct result *result);

/** The name of the file for the whole output of an attempt. */
const char *recorder_output_name(const struct recorder *recorder, size_t position,
                                 unsigned attempt);
