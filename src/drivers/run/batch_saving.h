/* What batches would have saved a run that had none. batching.c calls it after the run.
 *
 * Start-up is what a test took beyond the time that its framework gave the case. Where the
 * framework gives none, it is at most the time of the program's fastest case. */
#pragma once

#include "engine/engine.h"

/** Whether most of the time may have been start-up. It is cheap, and reads no file. */
bool batch_saving_is_likely(const struct work *work, const struct run *run);

/** Sets the run's saving, if that is most of its time. */
void batch_saving_estimate(const struct work *work, const struct batch_plan *plan, struct run *run);
