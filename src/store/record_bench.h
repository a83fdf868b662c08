/* A bench's terms and comparisons as JSON members, the same in the log and in the JSON report. */
#pragma once

#include "base/buffer.h"
#include "store/record_reader.h"

/** The member "bench"; nothing if `bench` is NULL. */
void record_bench(struct buffer *out, const struct bench *bench);

/** NULL if the object has no such member. */
const struct bench *record_read_bench(struct record_reader *reader);

void record_comparison(struct buffer *out, const struct comparison *comparison);
const struct comparison *record_read_comparison(struct record_reader *reader);
