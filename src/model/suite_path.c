#include "model/suite_path.h"

#include <string.h>

const char *suite_path(struct arena *arena, const char *suite) {
    const char *path = suite + strcspn(suite, "/");
    const char *end = strstr(path, " -C ");
    return end ? arena_copy(arena, path, (size_t)(end - path)) : path;
}
