/* How long each test took when it last ran, for the scheduler and the progress line.
 *
 * This is a cache in one file, so a run starts as fast with a thousand stored runs as with one. It
 * only ever affects order: if it cannot be read or written, nothing is said. */
#pragma once

#include "model/test.h"

#include <stdint.h>

/** The seconds of each test, by position, in `arena`; negative where unknown. */
double *durations_read(struct arena *arena, const char *store, test_list tests);

/** The same for any figures that are not negative, in a cache of this name, by any keys. */
double *durations_look_up(struct arena *arena, const char *store, const char *name,
                          const uint64_t *keys, size_t count);
void durations_put(const char *store, const char *name, const uint64_t *keys, const double *seconds,
                   size_t count);

/** Remembers the entries of `seconds` that are not negative. */
void durations_write(const char *store, test_list tests, const double *seconds);
