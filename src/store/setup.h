/* What makes two runs' costs comparable. The index keeps the history of each setup apart, and
 * earlier.c looks for a run of the same one. */
#pragma once

#include "model/event.h"

/** The run's flags that change what its tests cost, and that only its command line tells. */
string_list setup_costly_flags(struct arena *arena, const struct run *run);

/** Its suites, its build's name, its checker and those flags, as one text for people. */
const char *setup_describe(struct arena *arena, const struct run *run);

/** Its site, if it is a build, or else its host. NULL for shards from several. */
const char *setup_machine(const struct run *run);
