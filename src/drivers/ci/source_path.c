#include "drivers/ci/source_path.h"

#include "base/path.h"

#include <limits.h>
#include <stdlib.h>

const char *source_path_below(struct arena *arena, const char *source, const char *path) {
    const char *below = path_below(source, path);
    char real_source[PATH_MAX];
    char real_path[PATH_MAX];
    if (below || !realpath(source, real_source) || !realpath(path, real_path)) {
        return below;
    }
    below = path_below(real_source, real_path);
    return below ? arena_string(arena, below) : NULL;
}
