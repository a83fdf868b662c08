/* Single values from the files of settings at the top of a CMake build tree. For suite.c, the
 * drivers and the CDash report. */
#pragma once

#include "base/arena.h"

/** The rest of the first line of `file` that starts with `key`, trimmed; or NULL. */
const char *ctest_read_setting(struct arena *arena, const char *tree, const char *file,
                               const char *key);

/** The value of an entry of the tree's CMakeCache.txt, whatever its type; or NULL. */
const char *ctest_read_cache(struct arena *arena, const char *tree, const char *name);
