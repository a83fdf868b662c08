/* Which stores hold runs of a tree. The default store is in the folder that tare is called from, so
 * one tree may have several. drivers/run/ asks, for --rerun-failed.
 *
 * A store in the tree or above it is found by looking. Any other is noted as a link below
 * $XDG_STATE_HOME/tare/trees. If that cannot be written, nothing is said. */
#pragma once

#include "base/list.h"

/** Notes that `store` has a run of `tree`. Both are absolute. */
void tree_stores_note(struct arena *arena, const char *tree, const char *store);

/** Adds the stores that may have runs of `tree` to `stores`, unless they are there. */
void tree_stores_find(struct arena *arena, const char *tree, string_list *stores);
