#include "os/path_lookup.h"

#include "base/buffer.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_absolute(struct arena *arena, const char *path) {
    char found[PATH_MAX];
    /* After a link, ".." is not the folder that the spelling suggests. */
    const char *last_up = NULL;
    for (const char *up = path; (up = strstr(up, "/..")); up++) {
        last_up = up[3] == '/' || up[3] == '\0' ? up + 3 : last_up;
    }
    if (last_up && realpath(arena_copy(arena, path, (size_t)(last_up - path)), found)) {
        path = arena_format(arena, "%s%s", found, last_up);
    } else if (path[0] != '/' && getcwd(found, sizeof found)) {
        path = path_join(arena, found, path);
    }
    return path_tidy(arena, path);
}

const char *path_resolve(struct arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? arena_string(arena, real) : NULL;
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_probe(const char *path, bool *exists, struct error *err) {
    struct stat status;
    *exists = access(path, R_OK) == 0;
    if (!*exists && errno != ENOENT && errno != ENOTDIR) {
        return FAIL_ERRNO(err, "cannot read %s", path);
    }
    return *exists || lstat(path, &status) != 0 ||
           FAIL(err, "cannot read %s: it is a link that leads nowhere", path);
}

bool path_is_same(const char *one, const char *other) {
    struct stat first;
    struct stat second;
    return strcmp(one, other) == 0 ||
           (stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
            first.st_ino == second.st_ino);
}

const char *path_find_program_in(struct arena *arena, const char *folders, const char *base,
                                 const char *name) {
    string_list all = strings_split(arena, folders, ":");
    for (size_t i = 0; i < all.count; i++) {
        const char *path = path_join(arena, all.items[i], name);
        path = base ? path_join(arena, base, path) : path;
        if (access(path, X_OK) == 0 && path_is_file(path)) {
            return path;
        }
    }
    return NULL;
}

const char *path_find_program(struct arena *arena, const char *name) {
    const char *folders = getenv("PATH");
    const char *path =
        path_find_program_in(arena, folders ? folders : "/usr/local/bin:/usr/bin:/bin", NULL, name);
    return path ? path_absolute(arena, path) : NULL;
}

static bool find_matches(struct arena *arena, const char *folder, const char *pattern,
                         int (*stops)(const char *path, int cause), string_list *paths) {
    struct buffer whole = {0};
    buffer_add_escaped(&whole, folder, "*?[\\");
    buffer_format(&whole, "/%s", pattern);
    glob_t matches = {0};
    int status = glob(buffer_string(&whole), 0, stops, &matches);
    for (size_t i = 0; status == 0 && i < matches.gl_pathc; i++) {
        LIST_PUSH(arena, paths, arena_string(arena, matches.gl_pathv[i]));
    }
    globfree(&matches);
    buffer_destroy(&whole);
    return status != GLOB_ABORTED;
}

string_list path_glob(struct arena *arena, const char *folder, const char *pattern) {
    string_list paths = {0};
    find_matches(arena, folder, pattern, NULL, &paths);
    return paths;
}

static int stops_if_there(const char *path, int cause) {
    (void)path;
    return cause != ENOENT && cause != ENOTDIR;
}

/* glob() reports only a folder that it lists, and a plain name it just tries. So after a wildcard
 * each name is made a pattern: "run.sh" becomes "run.s[h]". */
bool path_glob_all(struct arena *arena, const char *folder, const char *pattern, string_list *paths,
                   struct error *err) {
    struct buffer listing = {0};
    const char *wildcard = pattern + strcspn(pattern, "*?[");
    for (const char *at = pattern; *at; at++) {
        bool ends_name = at > wildcard && (!at[1] || at[1] == '/') && at[-1] != '\\';
        buffer_format(&listing, ends_name && isalnum((unsigned char)*at) ? "[%c]" : "%c", *at);
    }
    return find_matches(arena, folder, buffer_finish(&listing, arena), stops_if_there, paths) ||
           FAIL(err, "cannot read a folder in which to look for %s/%s", folder, pattern);
}

/** DT_DIR for a folder, DT_LNK for a link to one, and DT_REG for all else. */
static unsigned char kind_of_entry(DIR *folder, const struct dirent *entry) {
    struct stat status;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK) {
        return entry->d_type == DT_DIR ? DT_DIR : DT_REG;
    }
    if (fstatat(dirfd(folder), entry->d_name, &status, 0) != 0 || !S_ISDIR(status.st_mode)) {
        return DT_REG;
    }
    fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
    return S_ISDIR(status.st_mode) ? DT_DIR : DT_LNK;
}

bool path_walk(struct arena *arena, const char *root,
               bool (*skips)(const char *name, bool is_folder), const char *what,
               string_list *files, string_list *links, struct error *err) {
    string_list folders = {0};
    LIST_PUSH(arena, &folders, "");
    bool ok = true;
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(arena, root, folders.items[i]);
        DIR *folder = opendir(path);
        for (struct dirent *entry; folder && (errno = 0, entry = readdir(folder));) {
            const char *name = entry->d_name;
            unsigned char kind = kind_of_entry(folder, entry);
            if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !skips(name, kind != DT_REG)) {
                const char *below = path_join(arena, folders.items[i], arena_string(arena, name));
                string_list *list = kind == DT_DIR ? &folders : kind == DT_LNK ? links : files;
                LIST_PUSH(arena, list, below);
            }
        }
        ok = ok && (!errno || FAIL_ERRNO(err, "cannot look for %s in %s", what, path));
        if (folder) {
            closedir(folder);
        }
    }
    return ok;
}
