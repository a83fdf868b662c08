/* Joins and splits file names by their spelling alone, for every layer; os/path_lookup.h asks the
 * file system. Results live in the given arena, or point into the argument. */
#pragma once

#include "base/list.h"

/** `name` if it is absolute, else `name` below `folder`. */
const char *path_join(struct arena *arena, const char *folder, const char *name);

/** Drops "." and doubled or trailing slashes, and folds "..", by spelling alone. */
const char *path_tidy(struct arena *arena, const char *path);

/** path_join(), made tidy. `folder` as it is if `name` is NULL. */
const char *path_from(struct arena *arena, const char *folder, const char *name);

const char *path_folder(struct arena *arena, const char *path);
const char *path_name(const char *path);

/** The part of `path` below `folder`: "" for the folder itself, NULL if it lies elsewhere. */
const char *path_below(const char *folder, const char *path);

/** The length of the folder that all the paths are in, with its slash. */
size_t path_common_length(string_list paths);
