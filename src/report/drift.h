/* Drift across the stored runs, for the screen and the JSON of `tare show --drift`, and for the
 * HTML report. */
#pragma once

#include "report/screen.h"
#include "store/drift.h"

void drift_print(const struct drift_search *search, struct screen *screen);

/** Appends the members `series`, `short_series`, `least_runs` and `drift`. */
void drift_write_json(const struct drift_search *search, struct buffer *out);
