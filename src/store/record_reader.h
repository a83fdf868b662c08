/* Reads back what record.h writes, by the same field tables. The loaders in store/ call it. */
#pragma once

#include "model/event.h"
#include "model/fields.h"

#include <jansson.h>

/** A member that is missing or null leaves its field as it is. One of the wrong kind fills `err`
 *  and clears `ok`, and later calls then do nothing. */
struct record_reader {
    struct arena *arena;
    const json_t *object;
    struct error *err;
    bool ok;
    const char *folder; /**< If set, where the files are that the object names. */
    bool skips_details; /**< See FIELD_DETAIL. */
    bool is_exact;      /**< Within a member that has FIELD_EXACT. */
};

/** Fails unless `object` is one. */
struct record_reader record_reader_for(struct arena *arena, const json_t *object,
                                       struct error *err);

/** Parses JSON whose strings may hold NULs. Returns NULL and fills `syntax` if it is not valid. */
json_t *record_parse(struct slice text, json_error_t *syntax);

/** Reads the members of `object`, which `fields` describes. */
void record_read_fields(struct record_reader *reader, const struct field *fields, void *object);

void record_read_flag(struct record_reader *reader, const char *key, bool *value);
void record_read_string(struct record_reader *reader, const char *key, const char **value);
void record_read_strings(struct record_reader *reader, const char *key, string_list *values);
void record_read_count(struct record_reader *reader, const char *key, size_t *value);
void record_read_seconds(struct record_reader *reader, const char *key, double *value);

/** Refuses an object with no "format", or with one that is newer than this build's. */
void record_read_format(struct record_reader *reader);

/** With the terms of a bench. */
void record_read_run_start(struct record_reader *reader, struct run *run);
void record_read_run_end(struct record_reader *reader, struct run *run);

/* Without `with_output`, it skips the details. */
void record_read_result(struct record_reader *reader, bool with_output, struct result *result);

/* With its details, since a page needs the sources that a baseline has attached. */
const struct stage *record_read_stage(struct record_reader *reader);

const struct comparison *record_read_comparison(struct record_reader *reader);
