/* The part of a trial that reads each turn's benchmarks, and sees that no figure goes missing.
 * trial.c calls it. */
#pragma once

#include "drivers/bench/trial.h"

/** Finds each side's program of benchmarks, if the metrics ask for them. */
void trial_find_programs(struct trial *trial, struct trial_context *trials);

/** Reads the record of the turn that has ended, into its reading if the turn `compares`. Fails
 *  `result` if the record is unsound or a figure has gone. */
void trial_take_figures(struct trial *trial, const struct standard *standard, bool compares,
                        struct result *result);
