/* A time of day as ctest's users write one: "21:00:00 EDT", "7:00 -0400". For the start of a
 * project's night, and for --stop-time. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum {
    SECONDS_A_DAY = 24 * 60 * 60
};

/** Sets `start` to the seconds after midnight in UTC, give or take a day. A time that names no zone
 *  is `usual_offset` seconds east of UTC. */
bool time_of_day_parse(struct arena *arena, const char *text, int usual_offset, int *start);
