#include "base/path.h"

#include "base/buffer.h"

const char *path_join(struct arena *arena, const char *folder, const char *name) {
    size_t length = strlen(folder);
    if (name[0] == '/' || length == 0) {
        return name;
    }
    return arena_format(arena, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
}

const char *path_tidy(struct arena *arena, const char *path) {
    struct buffer tidy = {0};
    buffer_add(&tidy, path[0] == '/' ? "/" : "");
    size_t root = tidy.length;
    size_t foldable = 0;
    while (*path) {
        size_t length = strcspn(path, "/");
        bool up = length == 2 && path[0] == '.' && path[1] == '.';
        if (up && foldable) {
            foldable--;
            while (tidy.length > root && tidy.data[--tidy.length] != '/') {
            }
        } else if (length && !(length == 1 && path[0] == '.') && !(up && root)) {
            buffer_add(&tidy, tidy.length > root ? "/" : "");
            buffer_append(&tidy, path, length);
            foldable += !up;
        }
        path += length + (path[length] == '/');
    }
    buffer_add(&tidy, tidy.length ? "" : ".");
    return buffer_finish(&tidy, arena);
}

const char *path_from(struct arena *arena, const char *folder, const char *name) {
    return name ? path_tidy(arena, path_join(arena, folder, name)) : folder;
}

const char *path_folder(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return ".";
    }
    return slash == path ? "/" : arena_copy(arena, path, (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_below(const char *folder, const char *path) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/')) {
        return NULL;
    }
    return path + length + (path[length] == '/');
}

size_t path_common_length(string_list paths) {
    size_t length = paths.count ? strlen(paths.items[0]) : 0;
    for (size_t i = 1; i < paths.count; i++) {
        size_t same = 0;
        while (same < length && paths.items[i][same] == paths.items[0][same]) {
            same++;
        }
        length = same;
    }
    while (length && paths.items[0][length - 1] != '/') {
        length--;
    }
    return length;
}
