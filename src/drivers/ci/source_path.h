/* Names a file that a compiler speaks of by its place in the source, for diagnostics and
 * coverage. */
#pragma once

#include "base/list.h"

/** The part of `path` below `source`, or NULL. Either may be spelled through a symbolic link, as
 *  CMake does when the shell's current folder is. */
const char *source_path_below(struct arena *arena, const char *source, const char *path);
