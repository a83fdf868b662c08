/* A figure that a test prints, and the pattern that makes a measurement of it. --value and the
 * suites declare them, and a keeper searches the output. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* The directions of a measurement. */
#define BETTER_HIGHER "higher"
#define BETTER_LOWER "lower"

struct value_pattern {
    const char *name;
    const char *source; /**< In Python's dialect. Its first group is the figure. */
    const char *unit;   /**< Or NULL. */
    const char *better; /**< A direction, or NULL. */
};

typedef LIST(struct value_pattern) value_patterns;

/** Fails unless it has a name, a pattern with a group, and a known direction or none. */
bool value_check(const struct value_pattern *value, struct error *err);

/** Parses and checks "NAME[UNIT]:DIRECTION=REGEX", whose unit and direction may be left out. */
bool value_parse(struct arena *arena, const char *text, struct value_pattern *value,
                 struct error *err);

/** Cuts ":higher" or ":lower" from the end of `name`, and returns that direction; or NULL. */
const char *value_cut_direction(char *name);

/** The last one of that name, or NULL. */
const struct value_pattern *values_find(value_patterns values, const char *name);
