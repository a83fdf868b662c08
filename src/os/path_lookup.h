/* Asks the file system what a name leads to. The readers of suites, the keepers and the drivers
 * call it; it adds to base/path.h. Results live in the given arena. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/path.h"

/** A tidy absolute form of `path`. Symbolic links stay, except before a "..". */
const char *path_absolute(struct arena *arena, const char *path);

/** Absolute, with every symbolic link followed; NULL if it leads nowhere. */
const char *path_resolve(struct arena *arena, const char *path);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool path_is_file(const char *path);

/** Tells whether there is something to read at `path`. Fails if there may be, and it cannot be
 * read: for one that must not take a forbidden folder or a broken link for an absent file. */
bool path_probe(const char *path, bool *exists, struct error *err);

/** Whether two paths are spelled alike, or lead to one file. */
bool path_is_same(const char *one, const char *other);

/** Looks for an executable file called `name` in $PATH. Returns its absolute path, or NULL. */
const char *path_find_program(struct arena *arena, const char *name);

/** The same in `folders`, which is written like $PATH, or NULL for none. Relative ones start at
 *  `base`; if that is NULL, the path may be relative too. */
const char *path_find_program_in(struct arena *arena, const char *folders, const char *base,
                                 const char *name);

/** The paths below `folder` that the shell pattern matches, in order. */
string_list path_glob(struct arena *arena, const char *folder, const char *pattern);

/** The same, but it fails if a folder in which there may be a match cannot be read. */
bool path_glob_all(struct arena *arena, const char *folder, const char *pattern, string_list *paths,
                   struct error *err);

/** Pushes the path below `root` of all that is no folder, at any depth, but for the entries that
 *  `skips` names. Links to folders are not followed, so it cannot go round in a circle; they go to
 * `links`. If a folder cannot be read, it fails with "cannot look for `what`", but still searches
 * the others. */
bool path_walk(struct arena *arena, const char *root,
               bool (*skips)(const char *name, bool is_folder), const char *what,
               string_list *files, string_list *links, struct error *err);
