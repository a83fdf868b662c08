#include "drivers/ci/cache_entries.h"

#include "base/table.h"
#include "base/text.h"

static const char MARK[] = "TARE_CONFIGURED";

struct entries {
    string_list names;
    struct table lines; /**< By name. */
};

static struct entries read_entries(struct arena *arena, const char *text) {
    struct entries entries = {0};
    struct slice rest = slice_of(text);
    for (struct slice piece; text_next_line(&rest, &piece);) {
        char *line = arena_copy(arena, piece.data, piece.length);
        if (!strchr(line, '=') || line[0] == '#' || text_starts_with(line, "//")) {
            continue;
        }
        size_t length = line[0] == '"' ? 1 + strcspn(line + 1, "\"") : strcspn(line, ":=");
        const char *name = arena_copy(arena, line, length);
        if (!table_put(&entries.lines, name, line)) {
            LIST_PUSH(arena, &entries.names, name);
        }
    }
    return entries;
}

static const char *value_of(const char *line) {
    return line ? strchr(line, '=') : NULL;
}

static bool is_internal(const char *line) {
    struct slice start = {line, strcspn(line, "=")};
    return text_has_any(start, STRINGS(":INTERNAL", ":STATIC"));
}

const char *cache_entries_of_user(struct arena *arena, const char *kept, const char *left,
                                  const char *current) {
    struct entries old = read_entries(arena, kept);
    struct entries then = read_entries(arena, left);
    struct entries now = read_entries(arena, current);
    bool is_ours = table_get(&now.lines, MARK) != NULL;
    struct buffer text = {0};
    for (size_t i = 0; i < now.names.count; i++) {
        const char *name = now.names.items[i];
        const char *line = table_get(&now.lines, name);
        bool is_changed = !string_equal(value_of(line), value_of(table_get(&then.lines, name)));
        line = !is_ours || (is_changed && !is_internal(line)) ? line : table_get(&old.lines, name);
        buffer_format(&text, "%s%s", line ? line : "", line ? "\n" : "");
    }
    /* What tare's options removed comes back, and what the user has removed does not. */
    for (size_t i = 0; is_ours && i < old.names.count; i++) {
        const char *name = old.names.items[i];
        if (!table_get(&now.lines, name) && !table_get(&then.lines, name)) {
            buffer_format(&text, "%s\n", (const char *)table_get(&old.lines, name));
        }
    }
    table_destroy(&old.lines);
    table_destroy(&then.lines);
    table_destroy(&now.lines);
    return buffer_finish(&text, arena);
}

const char *cache_entries_seed(struct arena *arena, const char *entries) {
    struct buffer text = {0};
    buffer_format(&text, "%s:INTERNAL=1\n", MARK);
    struct slice rest = slice_of(entries);
    for (struct slice line; text_next_line(&rest, &line);) {
        /* With these, CMake would refuse a folder that has moved, and would delete the whole cache
         * if the compiler is not the one that it last looked at. */
        if (!text_starts_with_any(line.data,
                                  STRINGS("CMAKE_CACHEFILE_DIR:", "CMAKE_HOME_DIRECTORY:",
                                          "CMAKE_PLATFORM_INFO_INITIALIZED:"))) {
            buffer_format(&text, "%.*s\n", (int)line.length, line.data);
        }
        /* tare's own script may take its place, and then reads it. */
        if (slice_take(&line, "CMAKE_PROJECT_INCLUDE_BEFORE:")) {
            buffer_format(&text, "TARE_PROJECT_INCLUDE_BEFORE:%.*s\n", (int)line.length, line.data);
        }
    }
    return buffer_finish(&text, arena);
}
