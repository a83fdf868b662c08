/* Gets a growing file onto the disk from a thread of its own, so that its writer never waits for
 * the disk. The run log uses it.
 *
 * The thread blocks all signals and neither allocates nor takes any lock but its own, so the
 * process may still fork. A child has no such thread, and must not use the syncer. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    /** A new file is only found again if the folders that lead to it are synced too. */
    SYNCER_FOLDERS = 4
};

/** A zeroed syncer is not running. One that runs must not be moved. */
struct syncer {
    bool is_running;
    int fd;
    int folders[SYNCER_FOLDERS];
    atomic_bool has_unsynced;
    atomic_int failure;
    bool stops; /**< Guarded by `lock`. */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
};

/* Those that return false leave the cause in errno. A file system that has no way to sync is no
 * failure. */

/** Syncs `fd`, its `folder` and the folders just above that at once; and from then on `fd` each
 *  second, if it has been written to. */
bool syncer_start(struct syncer *syncer, int fd, const char *folder);

/** Call it after each write. It makes no system call. */
void syncer_mark(struct syncer *syncer);

/** Whether every sync so far has succeeded. It makes no system call. */
bool syncer_check(struct syncer *syncer);

/** Ends the thread, if there is one, and syncs what is left. Call it before closing the file. */
bool syncer_stop(struct syncer *syncer);
