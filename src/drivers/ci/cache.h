/* Reads a build folder's CMake cache, and keeps what an earlier configuration left there out of
 * this one. For the builder's stages. */
#pragma once

#include "drivers/ci/pipeline.h"

/** Fails if the build folder is another project's, which is not for tare to clear. */
bool cache_check_owner(struct arena *arena, const struct project *project, struct error *err);

/** Removes the cache and the list of tests. Unless `command` is what configured the folder last,
 *  and the cache is as that left it, it first has CMake remove what it built. */
bool cache_discard(struct pipeline *pipeline, string_list command, struct error *err);

/** The command, quoted, by which tare made the cache that the folder now has; or NULL. */
const char *cache_command(struct arena *arena, const char *folder);

/** Notes that `command` made the cache that the folder now has. */
bool cache_remember(struct pipeline *pipeline, string_list command, struct error *err);
