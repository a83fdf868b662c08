/* Numbers as profilers and spreadsheets write them, read exactly. sheet.c reads its cells with
 * it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** `digits` times ten to the `exponent`. */
struct decimal {
    uint64_t digits;
    int exponent;
};

/** The ways to read a number, as bits. "1,234" has both, and "12" and "1 234" do too. */
enum decimal_mark {
    MARK_POINT = 1,
    MARK_COMMA = 2,
    MARK_EITHER = 3,
};

/** Parses a number without a sign, whose decimal mark is `mark`. Digits may be grouped in threes
 *  by the other mark or a space, and an exponent may follow. */
bool decimal_parse(const char *text, enum decimal_mark mark, struct decimal *number);

/** The marks with which `text` parses; 0 if it is no number. */
unsigned decimal_marks(const char *text);

/** Whether `text` is digits in groups that decimal_parse() refuses, such as 1,60,413 or 1'604. */
bool decimal_is_misgrouped(const char *text);

/** The number times ten to the `power`, rounded. False if that does not fit. */
bool decimal_scale(struct decimal number, int power, uint64_t *whole);

double decimal_value(struct decimal number);

/** What the last digit that is not 0 is worth, or 1 if that is less: how far off the number may be
 *  if it was rounded, and then lost its trailing zeros. */
double decimal_step(struct decimal number);

/** The power of ten that turns a unit of time ("ms", "usecond") into nanoseconds, or -1. */
int decimal_time_unit(const char *unit);
