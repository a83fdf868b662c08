/* A commit's files, in a work tree of tare's own.
 *
 * It is a clone that borrows the user's objects, not a `git worktree`, so nothing is ever written
 * to the user's repository, and a kill leaves nothing there to prune. It is kept with the builds
 * beside it, so that the next bench rebuilds only what has changed. */
#pragma once

#include "process/pool/pool.h"

/** Start with the first two fields set. */
struct checkout {
    struct arena *arena;
    struct pool *pool;
    const char *home; /**< A folder in the store that is this bench's alone until it is closed. */
    const char *commit;
    const char *source; /**< The counterpart there of the user's source folder. */
    bool is_locked;
    int lock;
};

/** Checks out `ref`, with its submodules, from the repository that holds the folder `source`. */
bool checkout_open(struct checkout *checkout, const char *store, const char *source,
                   const char *ref, struct error *err);

/** Does nothing to a zeroed one. */
void checkout_close(struct checkout *checkout);
