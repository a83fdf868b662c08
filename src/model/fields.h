/* The field tables of the model's structs; see base/field.h. store/ makes JSON by them, in the
 * order of their rows, and process/ sends jobs and results by them. */
#pragma once

#include "base/field.h"

/* In result_fields.c. */
extern const struct field result_fields[];
/** How it ended and what it cost, which `tare measure` writes too. */
extern const struct field result_outcome_fields[];
/** The part of a result that few have: GPU time, measurements, defects, attachments and so on. */
extern const struct field result_extra_fields[];
extern const struct field attachment_fields[];
extern const struct field measurement_fields[];

/* In run_fields.c. A run has one table for each line of the log that tells of it. */
extern const struct field run_start_fields[];
extern const struct field run_request_fields[];
extern const struct field run_bench_fields[];
extern const struct field run_ignored_fields[];
extern const struct field run_end_fields[];
extern const struct field stage_fields[];
extern const struct field comparison_fields[];

/* In step_fields.c. */
extern const struct field step_fields[];
extern const struct field value_pattern_fields[];
extern const struct field time_limit_fields[];
extern const struct field instrument_choice_fields[];
