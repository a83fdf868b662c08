#include "measure/gpu/decimal.h"

#include "base/list.h"
#include "base/number.h"

#include <math.h>
#include <strings.h>

enum {
    MOST_CHARACTERS = 400,
    MOST_EXPONENT = 99,
};

/** Adds a run of digits to `number`, and returns their count. Those past the 19th are dropped. */
static size_t take_digits(struct slice *rest, struct decimal *number, bool is_fraction) {
    size_t count = 0;
    for (; count < rest->length && rest->data[count] >= '0' && rest->data[count] <= '9'; count++) {
        bool fits = number->digits < UINT64_C(1000000000000000000);
        if (fits) {
            number->digits = number->digits * 10 + (uint64_t)(rest->data[count] - '0');
        }
        number->exponent += !fits - is_fraction;
    }
    *rest = slice_from(*rest, count);
    return count;
}

static bool take_separator(struct slice *rest, enum decimal_mark mark) {
    return slice_take(rest, mark == MARK_POINT ? "," : ".") || slice_take(rest, " ") ||
           slice_take(rest, "\xe2\x80\xaf");
}

static bool take_groups(struct slice *rest, enum decimal_mark mark, size_t first,
                        struct decimal *number) {
    bool may_group = first <= 3 && number->digits;
    while (take_separator(rest, mark)) {
        if (!may_group || take_digits(rest, number, false) != 3) {
            return false;
        }
    }
    return true;
}

static bool take_exponent(struct slice rest, struct decimal *number) {
    if (!slice_take(&rest, "e") && !slice_take(&rest, "E")) {
        return !rest.length;
    }
    bool is_negative = !slice_take(&rest, "+") && slice_take(&rest, "-");
    uint64_t size = 0;
    bool ok = number_parse_whole(rest.data, MOST_EXPONENT, &size);
    number->exponent += is_negative ? -(int)size : (int)size;
    return ok;
}

bool decimal_parse(const char *text, enum decimal_mark mark, struct decimal *number) {
    struct slice rest = {text, strnlen(text, MOST_CHARACTERS)};
    *number = (struct decimal){0};
    if (rest.length == MOST_CHARACTERS) {
        return false;
    }
    size_t digits = take_digits(&rest, number, false);
    size_t ungrouped = rest.length;
    if (!take_groups(&rest, mark, digits, number) ||
        (rest.length != ungrouped && strpbrk(rest.data, "eE"))) {
        return false;
    }
    if (slice_take(&rest, mark == MARK_POINT ? "." : ",")) {
        digits += take_digits(&rest, number, true);
    }
    return digits && take_exponent(rest, number);
}

unsigned decimal_marks(const char *text) {
    struct decimal number;
    return (decimal_parse(text, MARK_POINT, &number) ? MARK_POINT : 0U) |
           (decimal_parse(text, MARK_COMMA, &number) ? MARK_COMMA : 0U);
}

bool decimal_is_misgrouped(const char *text) {
    /* The bytes are those of a narrow space and of a curly apostrophe. */
    return text[0] >= '1' && text[0] <= '9' &&
           !text[strspn(text, "0123456789., '\xe2\x80\xaf\x99")] && !decimal_marks(text);
}

bool decimal_scale(struct decimal number, int power, uint64_t *whole) {
    *whole = number.digits;
    for (power += number.exponent; power > 0; power--) {
        if (*whole > UINT64_MAX / 10) {
            return false;
        }
        *whole *= 10;
    }
    for (; power < 0; power++) {
        *whole = *whole / 10 + (power == -1 && *whole % 10 >= 5);
    }
    return true;
}

double decimal_value(struct decimal number) {
    return (double)number.digits * pow(10, number.exponent);
}

double decimal_step(struct decimal number) {
    for (; number.digits && number.digits % 10 == 0; number.digits /= 10) {
        number.exponent++;
    }
    return number.exponent < 0 && number.digits ? pow(10, number.exponent) : 1;
}

int decimal_time_unit(const char *unit) {
    /* Micro comes as "u", as its sign, and as the Greek letter. */
    static const struct {
        const char *prefix;
        int power;
    } prefixes[] = {{"n", 0},        {"nano", 0},  {"u", 3}, {"micro", 3}, {"\xc2\xb5", 3},
                    {"\xce\xbc", 3}, {"milli", 6}, {"m", 6}, {"", 9}};
    static const char *const seconds[] = {"s", "sec", "second", "seconds"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i].prefix);
        for (size_t j = 0; j < COUNT_OF(seconds); j++) {
            if (strncasecmp(unit, prefixes[i].prefix, length) == 0 &&
                strcasecmp(unit + length, seconds[j]) == 0) {
                return prefixes[i].power;
            }
        }
    }
    return -1;
}
