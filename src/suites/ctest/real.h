/* Finds CMake's own ctest, past any link or script of that name that leads to tare. For all that
 * starts ctest. */
#pragma once

#include "base/arena.h"

/** The one that belongs to the CMake that made `tree`, else the first in PATH; or NULL. `tree` may
 *  be NULL. */
const char *ctest_real_find(struct arena *arena, const char *tree);
