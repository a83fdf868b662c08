/* Finds feature files, and the step definitions that lie beside them. For suite.c and `tare
 * init`. */
#pragma once

#include "base/error.h"
#include "base/list.h"

bool files_is_feature(const char *path);

/** The feature files at any depth in `folder`, sorted, as paths below it. Hidden entries, links to
 *  folders and node_modules are passed over. A folder that cannot be read is a failure, but the
 *  others are still searched. */
bool files_find_features(struct arena *arena, const char *folder, string_list *found,
                         string_list *links, struct error *err);

/** Pushes each Lua file of `steps` in `folder` and in those above it: up to `root`, or on to a
 *  folder called "features" if there is one. All paths are absolute. */
bool files_find_steps(struct arena *arena, const char *root, const char *folder, string_list *found,
                      struct error *err);
