/* The verdict on a run or on a comparison of two, for every report and for `tare compare`. */
#pragma once

#include "report/report.h"

/** "PASSED", "FAILED", "INCOMPLETE" or "INCONCLUSIVE". */
const char *outcome_word(const struct run *run);

/** That, or "INTERRUPTED". */
const char *outcome_of(const struct run *run);

/** Whether the failures of tests already say that this stage failed. */
bool outcome_is_told_by_tests(const struct run *run, const struct stage *stage);

/** The sum of the stage's covered files. */
struct covered_file outcome_coverage(const struct stage *stage);

/** "3 pass, 1 fail" */
const char *outcome_counts(struct arena *arena, const struct run *run);

/** outcome_of(), or in `tare compare` "WORSE", "NO WORSE" or "INCOMPLETE". */
const char *outcome_in(const struct report_context *context, const struct run *run);

/** Whether that verdict is a bad one. */
bool outcome_is_bad(const struct report_context *context, const struct run *run);

/** The id of the test that a pair is of. */
const char *pair_id(struct pair pair);

/** A stage of the new run that failed, and so makes it worse whatever its tests did; or NULL. */
const struct stage *run_diff_lost_stage(const struct run_diff *comparison);

/** Why the new run cannot be called no worse, such as "is not complete"; or NULL. */
const char *run_diff_doubt(const struct run_diff *comparison);

/** Whether something broke, the build included, or, with `fail_on_missing`, is missing. */
bool run_diff_fails(const struct run_diff *comparison, bool fail_on_missing);
