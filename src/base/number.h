/* Numbers, times and sizes in text, for the parsers and the reports. tare never sets a numeric
 * locale, so the decimal mark is a point. */
#pragma once

#include "base/buffer.h"

/** Parses digits and nothing else, up to `most`. */
bool number_parse_whole(const char *text, uint64_t most, uint64_t *number);

/** Parses a finite decimal number and nothing else. */
bool number_parse_real(const char *text, double *number);

/** Parses bytes, with or without one of the units KB, MB, GB, KiB, MiB and GiB. */
bool number_parse_size(const char *text, uint64_t *bytes);

/** Appends non-negative seconds to the microsecond, for programs to read: 2.310000. */
void number_add_seconds(struct buffer *out, double seconds);

/** The seconds that number_add_seconds() would write. */
double number_round_seconds(double seconds);

struct number_text {
    char text[32];
};

/** A time for people to read: "4 ms", "2.31 s", "3 min 05 s". */
struct number_text number_duration(double seconds);

/** The same in whole seconds, rounded down, for a display that ticks. */
struct number_text number_whole_duration(double seconds);

/** A size for people to read: "512 B", "1.5 MiB". */
struct number_text number_size(uint64_t bytes);

/** "s" unless `count` is 1. */
const char *number_plural(uint64_t count);
