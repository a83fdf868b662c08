/* Reads an entry of a run's `suites`, for the drivers and reports that look into its folder. */
#pragma once

#include "base/arena.h"

/** The path in it, without its prefix and its configuration. */
const char *suite_path(struct arena *arena, const char *suite);
