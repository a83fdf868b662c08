/* Tells apart the entries of a CMake cache that are the user's from those that tare's last
 * configuration left there, for cache.c. It works on the files' texts. */
#pragma once

#include "base/arena.h"

/** The user's entries, a line each. `kept` were theirs when tare last configured, which left the
 *  cache as `left`; now it is `current`. A cache that does not go back to cache_entries_seed() is
 *  all theirs. */
const char *cache_entries_of_user(struct arena *arena, const char *kept, const char *left,
                                  const char *current);

/** A cache with these entries, from which CMake configures as if for the first time. */
const char *cache_entries_seed(struct arena *arena, const char *entries);
