/* What one test cost, on a screen, for `tare show --test` and `tare measure`. */
#pragma once

#include "model/result.h"
#include "report/screen.h"

/** A line with its CPU time and peak memory, and then its timeline; nothing of what is missing. */
void costs_print(struct screen *screen, const struct result *result);

/** Two rows of bars: the cores and the memory in use. Nothing for fewer than two samples. */
void costs_print_timeline(struct screen *screen, sample_list timeline);

/** The start of each profile that is attached to it. */
void costs_print_profiles(struct screen *screen, const struct result *result);
