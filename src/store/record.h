/* Writes runs and results as JSON members, the same in the log and in the reports, by the field
 * tables of model/fields.h. It also serves whoever else writes JSON.
 *
 * Each member is appended with a comma in front, unless it follows an opening brace or a space. */
#pragma once

#include "model/event.h"
#include "model/fields.h"

enum {
    RECORD_FORMAT = 1
};

/** The log names the files in its folder by name alone, so that the store can be moved. */
enum record_paths {
    RECORD_WHOLE_PATHS,
    RECORD_NAMES,
};

/** Starts a member; the caller appends its value. */
void record_key(struct buffer *out, const char *key);

/** Appends nothing if `value` is NULL. */
void record_string(struct buffer *out, const char *key, const char *value);

void record_strings(struct buffer *out, const char *key, string_list values);
void record_whole(struct buffer *out, const char *key, uint64_t value);
void record_seconds(struct buffer *out, const char *key, double seconds);
void record_flag(struct buffer *out, const char *key, bool value);

/** The members of `object`, which `fields` describes. */
void record_fields(struct buffer *out, const struct field *fields, const void *object,
                   enum record_paths paths);

/** What is known of a run when it starts, but for its tests and the terms of a bench. */
void record_run_start(struct buffer *out, const struct run *run);

/** The member "bench"; nothing if `bench` is all zeros. */
void record_bench(struct buffer *out, struct bench bench);

/** What is known only when it has finished. */
void record_run_end(struct buffer *out, const struct run *run);

/** An object with the count of each status that occurs. */
void record_summary(struct buffer *out, const struct run *run);

void record_result(struct buffer *out, const struct result *result, enum record_paths paths);
void record_stage(struct buffer *out, const struct stage *stage, enum record_paths paths);
void record_comparison(struct buffer *out, const struct comparison *comparison);
