#include "suites/ctest/real.h"

#include "base/text.h"
#include "os/file.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "suites/ctest/settings.h"

#include <stdlib.h>

static bool has_cmake_beside(struct arena *arena, const char *path) {
    return path_is_file(path_join(arena, path_folder(arena, path), "cmake"));
}

static bool is_script_without_tare(struct arena *arena, const char *path) {
    const char *text = file_read_or_empty(arena, path);
    return text_starts_with(text, "#!") && !strcasestr(text, "tare");
}

/* A copy of tare cannot be told by its name, but ctest's own program is never without its cmake. */
static bool is_real(struct arena *arena, const char *path) {
    const char *target = path ? path_resolve(arena, path) : NULL;
    return target && strcmp(path_name(target), "tare") != 0 &&
           !path_is_same(target, HOST_OWN_PROGRAM) &&
           (has_cmake_beside(arena, path) || has_cmake_beside(arena, target) ||
            is_script_without_tare(arena, target));
}

const char *ctest_real_find(struct arena *arena, const char *tree) {
    const char *own = tree ? ctest_read_cache(arena, tree, "CMAKE_CTEST_COMMAND") : NULL;
    if (is_real(arena, own)) {
        return own;
    }
    const char *cmake = tree ? ctest_read_cache(arena, tree, "CMAKE_COMMAND") : NULL;
    string_list folders = {0};
    STRINGS_ADD(arena, &folders, cmake ? path_folder(arena, cmake) : NULL);
    strings_extend(arena, &folders, strings_split(arena, getenv("PATH"), ":"));
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_find_program_in(arena, folders.items[i], NULL, "ctest");
        if (is_real(arena, path)) {
            return path_absolute(arena, path);
        }
    }
    return NULL;
}
