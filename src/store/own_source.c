#include "store/own_source.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "os/text_file.h"

/** By spelling alone. A build in the source folder itself has no files of its own. */
static const char *objection(const char *source, const char *build, const char *path) {
    const char *below = path_below(source, path);
    if (!below) {
        return "it is outside the source folder";
    }
    if (build && !path_below(build, source) && path_below(build, path)) {
        return "it is in the build folder";
    }
    return below[0] == '.' || strstr(below, "/.") ? "it is a hidden file" : NULL;
}

const char *own_source_objection(struct arena *arena, const char *source, const char *build,
                                 const char *path) {
    const char *whole = path_from(arena, source, path);
    const char *real = path_resolve(arena, whole);
    const char *real_source = path_resolve(arena, source);
    return real && real_source
               ? objection(real_source, build ? path_resolve(arena, build) : NULL, real)
               : objection(source, build, whole);
}

string_list own_source_lines(struct arena *arena, const char *data, size_t length) {
    string_list lines = {0};
    for (struct slice rest = {data, length}, line; text_next_line(&rest, &line);) {
        LIST_PUSH(arena, &lines,
                  text_repair(arena, slice_of(arena_copy(arena, line.data, line.length))).data);
    }
    return lines;
}

string_list own_source_read(struct arena *arena, const char *path, size_t limit) {
    struct buffer text = {0};
    bool ok = path_is_file(path) && text_read_with_nuls(path, limit, &text, ERROR_IGNORED);
    string_list lines = own_source_lines(arena, text.data, ok ? text.length : 0);
    buffer_destroy(&text);
    return lines;
}
