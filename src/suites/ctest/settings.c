#include "suites/ctest/settings.h"

#include "base/path.h"
#include "base/text.h"
#include "os/text_file.h"

enum {
    LARGEST_FILE = 256 << 20
};

const char *ctest_read_setting(struct arena *arena, const char *tree, const char *file,
                               const char *key) {
    struct buffer text = {0};
    const char *value = NULL;
    if (text_read_with_nuls(path_join(arena, tree, file), LARGEST_FILE, &text, ERROR_IGNORED)) {
        struct slice rest = buffer_slice(&text);
        for (struct slice line; !value && text_next_line(&rest, &line);) {
            if (slice_take(&line, key)) {
                line = text_trim(line);
                value = arena_copy(arena, line.data, line.length);
            }
        }
    }
    buffer_destroy(&text);
    return value;
}

const char *ctest_read_cache(struct arena *arena, const char *tree, const char *name) {
    const char *typed =
        ctest_read_setting(arena, tree, "CMakeCache.txt", arena_format(arena, "%s:", name));
    return typed ? text_after(typed, "=") : NULL;
}
