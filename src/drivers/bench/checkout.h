/* A commit's files, in a work tree of tare's own.
 *
 * It is a clone that borrows the user's objects, not a `git worktree`, so nothing is ever written
 * to the user's repository, and a kill leaves nothing there to prune. It is kept with the builds
 * beside it, so that the next bench rebuilds only what has changed. */
#pragma once

#include "drivers/driver.h"

struct checkout {
    struct arena *arena;
    struct pool *pool;
    string_list build_command; /**< If there is one, it builds in the trees. */
    const char *users_source;  /**< The project's folder in the user's checkout. */
    const char *file;          /**< The name of the project file, if the user named one. */
    const char *top;           /**< Of the user's checkout. */
    const char *below;         /**< The way from there to the project. */
    const char *home; /**< A folder in the store that is this one's alone until it is closed. */
    bool is_locked;
    int lock;
};

/** Finds the repository that holds `path`, a source folder or a project file. */
bool checkout_open(struct checkout *checkout, struct driver *driver, const struct request *request,
                   const char *path, struct error *err);

/** What git prints in the user's repository, trimmed; or NULL. */
const char *checkout_ask(struct checkout *checkout, string_list words, struct error *err);

/** The whole id of the commit `ref`, or NULL. A...B is the commit at which the two part. */
const char *checkout_resolve(struct checkout *checkout, const char *ref, struct error *err);

/** Creates and locks the home, below cache/`kind` in the store. */
bool checkout_take_home(struct checkout *checkout, const char *store, const char *kind,
                        struct error *err);

/** Checks out `commit`, with its submodules, in the folder `tree`. Returns the counterpart there of
 *  the path that was opened, which need not exist; or NULL. */
const char *checkout_copy(struct checkout *checkout, const char *commit, const char *tree,
                          struct error *err);

/** Does nothing to a zeroed one. */
void checkout_close(struct checkout *checkout);
