/* Reads a build folder's CMake cache, and keeps what an earlier configuration left there out of
 * this one. For the builder's stages. */
#pragma once

#include "drivers/ci/pipeline.h"

/** Fails if the build folder is another project's, which is not for tare to clear. */
bool cache_check_owner(struct arena *arena, const struct project *project, struct error *err);

/** Removes the list of tests, and all of the cache that is not the user's; with --fresh, that too.
 *  If `command` or the cache differs from last time, it first has CMake remove what it built. */
bool cache_reset(struct pipeline *pipeline, string_list command, struct error *err);

/** The command, quoted, by which tare made the cache that the folder now has; or NULL. */
const char *cache_command(struct arena *arena, const char *folder);

/** Notes that tare made the cache that the folder now has, by `command` if that has succeeded. */
bool cache_remember(struct pipeline *pipeline, string_list command, bool succeeded,
                    struct error *err);
