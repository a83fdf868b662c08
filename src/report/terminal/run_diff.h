/* The reports of `tare compare`. */
#pragma once

#include "report/screen.h"
#include "store/compare.h"

/** A stage of the new run that failed, and so makes it worse whatever its tests did; or NULL. */
const struct stage *run_diff_lost_stage(const struct run_diff *comparison);

/** Why the new run cannot be called no worse, such as "is not complete"; or NULL. */
const char *run_diff_doubt(const struct run_diff *comparison);

/** Whether something broke, the build included, or, with `fail_on_missing`, is missing. */
bool run_diff_fails(const struct run_diff *comparison, bool fail_on_missing);

void run_diff_print(const struct run_diff *comparison, bool fail_on_missing, struct screen *screen);

void run_diff_write_json(const struct run_diff *comparison, struct buffer *out);
