#include "suites/gherkin/files.h"

#include "os/path_lookup.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

struct listing {
    const char *suffix;
    string_list files;
    string_list folders;
};

static bool has_suffix(const char *name, const char *suffix) {
    size_t length = strlen(name);
    return length > strlen(suffix) && strcasecmp(name + length - strlen(suffix), suffix) == 0;
}

bool files_is_feature(const char *path) {
    return has_suffix(path, ".feature");
}

static bool is_folder(DIR *folder, const struct dirent *entry) {
    struct stat status;
    return entry->d_type == DT_DIR ||
           (entry->d_type == DT_UNKNOWN &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(status.st_mode));
}

/** Adds the entries of `path`, each with `prefix` as its folder. */
static bool list_folder(struct arena *arena, const char *path, const char *prefix,
                        struct listing *listing, struct error *err) {
    DIR *folder = opendir(path);
    if (!folder) {
        return FAIL_ERRNO(err, "cannot look for *%s in %s", listing->suffix, path);
    }
    for (struct dirent *entry; (errno = 0, entry = readdir(folder));) {
        const char *name = entry->d_name;
        string_list *list = is_folder(folder, entry)            ? &listing->folders
                            : has_suffix(name, listing->suffix) ? &listing->files
                                                                : NULL;
        if (list && name[0] != '.' && strcmp(name, "node_modules") != 0) {
            LIST_PUSH(arena, list, path_join(arena, prefix, arena_string(arena, name)));
        }
    }
    bool ok = errno == 0 || FAIL_ERRNO(err, "cannot look for *%s in %s", listing->suffix, path);
    closedir(folder);
    return ok;
}

bool files_find_features(struct arena *arena, const char *folder, string_list *found,
                         struct error *err) {
    struct listing listing = {.suffix = ".feature"};
    bool ok = true;
    LIST_PUSH(arena, &listing.folders, "");
    for (size_t i = 0; i < listing.folders.count; i++) {
        const char *below = listing.folders.items[i];
        ok = list_folder(arena, path_join(arena, folder, below), below, &listing, err) && ok;
    }
    strings_sort_unique(&listing.files);
    *found = listing.files;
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
    struct listing listing = {.suffix = ".lua"};
    for (bool at_top = false; !at_top; folder = path_folder(arena, folder)) {
        const char *steps = path_join(arena, folder, "steps");
        if (path_is_folder(steps) && !list_folder(arena, steps, steps, &listing, err)) {
            return false;
        }
        at_top = strlen(folder) <= strlen(top);
    }
    strings_sort_unique(&listing.files);
    strings_extend(arena, found, listing.files);
    return true;
}
