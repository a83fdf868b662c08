#include "base/number.h"
#include "base/list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

bool number_parse_whole(const char *text, uint64_t most, uint64_t *number) {
    uint64_t value = 0;
    for (const char *at = text; *at; at++) {
        uint64_t digit = (uint64_t)(*at - '0');
        if (*at < '0' || *at > '9' || digit > most || value > (most - digit) / 10) {
            return false;
        }
        value = value * 10 + digit;
    }
    *number = value;
    return text[0] != '\0';
}

bool number_parse_real(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number) && !strpbrk(text, "xX");
}

bool number_parse_size(const char *text, uint64_t *bytes) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},     {"B", 1},        {"KB", 1e3},     {"MB", 1e6},
                 {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    char *unit = NULL;
    double number = strtod(text, &unit);
    if (unit == text || !(number >= 0 && number < 1e18)) {
        return false;
    }
    unit += *unit == ' ';
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0 && number * units[i].bytes < 1e18) {
            *bytes = (uint64_t)(number * units[i].bytes);
            return true;
        }
    }
    return false;
}

static uint64_t microseconds_of(double seconds) {
    return (uint64_t)((seconds < 1e12 ? seconds : 1e12) * 2e6 + 1) / 2;
}

double number_round_seconds(double seconds) {
    return (double)microseconds_of(seconds) / 1e6;
}

void number_add_seconds(struct buffer *out, double seconds) {
    uint64_t microseconds = microseconds_of(seconds);
    buffer_add_unsigned(out, microseconds / 1000000);
    /* The leading 1 keeps the zeros, and then gives its place to the point. */
    buffer_add_unsigned(out, 1000000 + microseconds % 1000000);
    out->data[out->length - 7] = '.';
}

struct number_text number_duration(double seconds) {
    struct number_text out;
    unsigned whole = (unsigned)((uint64_t)((seconds < 4e9 ? seconds : 4e9) * 2 + 1) / 2);
    if (seconds < 0.9995) {
        unsigned milliseconds = (unsigned)(seconds * 2000 + 1) / 2;
        snprintf(out.text, sizeof out.text, "%u ms", milliseconds);
    } else if (whole < 60) {
        snprintf(out.text, sizeof out.text, "%.3g s", seconds);
    } else if (whole < 3600) {
        snprintf(out.text, sizeof out.text, "%u min %02u s", whole / 60, whole % 60);
    } else {
        snprintf(out.text, sizeof out.text, "%u h %02u min", whole / 3600, whole / 60 % 60);
    }
    return out;
}

struct number_text number_whole_duration(double seconds) {
    return seconds < 1 ? (struct number_text){"0 s"} : number_duration((double)(uint64_t)seconds);
}

struct number_text number_size(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++) {
        amount /= 1024;
    }
    struct number_text out;
    snprintf(out.text, sizeof out.text, amount < 100 ? "%.3g %s" : "%.0f %s", amount, units[unit]);
    return out;
}

const char *number_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
