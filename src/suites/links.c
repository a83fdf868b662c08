#include "suites/links.h"

#include "os/path_lookup.h"

static bool holds_tests(const char *folder, bool (*is_test)(void *context, const char *name),
                        void *context) {
    static const char *const levels[] = {"*", "*/*", "*/*/*"};
    struct arena arena = {0};
    bool found = false;
    for (size_t level = 0; !found && level < COUNT_OF(levels); level++) {
        string_list paths = path_glob(&arena, folder, levels[level]);
        for (size_t i = 0; !found && i < paths.count; i++) {
            found = is_test(context, path_name(paths.items[i]));
        }
    }
    arena_destroy(&arena);
    return found;
}

void links_name_unfollowed(struct catalog *catalog, const struct suite *suite, string_list links,
                           bool (*is_test)(void *context, const char *name), void *context) {
    struct arena *arena = &catalog->arena;
    const char *root = links.count ? path_resolve(arena, suite->folder) : NULL;
    strings_sort_unique(&links);
    for (size_t i = 0; root && i < links.count; i++) {
        const char *target = path_resolve(arena, path_join(arena, root, links.items[i]));
        if (target && !path_below(root, target) && !path_below(target, root) &&
            holds_tests(target, is_test, context)) {
            ignored_add(arena, &catalog->ignored,
                        arena_format(arena, "the link %s", links.items[i]), suite->path,
                        "it leads to tests, and links to folders are not followed");
        }
    }
}
