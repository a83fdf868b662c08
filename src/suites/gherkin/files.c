#include "suites/gherkin/files.h"

#include "os/path_lookup.h"

#include <string.h>
#include <strings.h>

static bool has_suffix(const char *name, const char *suffix) {
    size_t length = strlen(name);
    return length > strlen(suffix) && strcasecmp(name + length - strlen(suffix), suffix) == 0;
}

bool files_is_feature(const char *path) {
    return has_suffix(path, ".feature");
}

static bool skips_for_features(const char *name, bool is_folder) {
    return name[0] == '.' ||
           (is_folder ? strcmp(name, "node_modules") == 0 : !files_is_feature(name));
}

static bool skips_for_steps(const char *name, bool is_folder) {
    return name[0] == '.' || is_folder || !has_suffix(name, ".lua");
}

bool files_find_features(struct arena *arena, const char *folder, string_list *found,
                         string_list *links, struct error *err) {
    bool ok = path_walk(arena, folder, skips_for_features, "*.feature", found, links, err);
    strings_sort_unique(found);
    return ok;
}

/** So that one file, or a subfolder, has the steps that it has in a run of all of `features`. */
static const char *top_of(struct arena *arena, const char *root) {
    for (const char *at = root; strcmp(at, "/") != 0; at = path_folder(arena, at)) {
        if (strcmp(path_name(at), "features") == 0) {
            return at;
        }
    }
    return root;
}

bool files_find_steps(struct arena *arena, const char *root, const char *folder, string_list *found,
                      struct error *err) {
    const char *top = top_of(arena, root);
    string_list paths = {0};
    for (bool at_top = false; !at_top; folder = path_folder(arena, folder)) {
        const char *steps = path_join(arena, folder, "steps");
        string_list names = {0};
        if (path_is_folder(steps) &&
            !path_walk(arena, steps, skips_for_steps, "*.lua", &names, &(string_list){0}, err)) {
            return false;
        }
        for (size_t i = 0; i < names.count; i++) {
            LIST_PUSH(arena, &paths, path_join(arena, steps, names.items[i]));
        }
        at_top = strlen(folder) <= strlen(top);
    }
    strings_sort_unique(&paths);
    strings_extend(arena, found, paths);
    return true;
}
