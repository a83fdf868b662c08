#include "os/syncer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The default of 8 MB would count against a limit on the address space. */
    STACK_BYTES = 256 * 1024
};

/* A failure is kept: the kernel drops the pages that it could not write, so the next sync would
 * succeed. */
static void sync_with(struct syncer *syncer, int (*call)(int fd), int fd) {
    int result = 0;
    while ((result = call(fd)) != 0 && errno == EINTR) {
    }
    if (result != 0 && errno != EINVAL && errno != ENOTSUP && errno != ENOSYS) {
        syncer->failure = errno;
    }
}

static void sync_file(struct syncer *syncer) {
    if (atomic_exchange(&syncer->has_unsynced, false)) {
        sync_with(syncer, fdatasync, syncer->fd);
    }
}

/** Waits until a second after `since`. Returns false as soon as the thread is to end. */
static bool wait_a_second(struct syncer *syncer, struct timespec since) {
    since.tv_sec++;
    pthread_mutex_lock(&syncer->lock);
    while (!syncer->stops && pthread_cond_timedwait(&syncer->wake, &syncer->lock, &since) == 0) {
    }
    bool goes_on = !syncer->stops;
    pthread_mutex_unlock(&syncer->lock);
    return goes_on;
}

static void close_folders(struct syncer *syncer, bool syncs) {
    for (size_t i = 0; i < SYNCER_FOLDERS && syncer->folders[i] >= 0; i++) {
        if (syncs) {
            sync_with(syncer, fsync, syncer->folders[i]);
        }
        close(syncer->folders[i]);
    }
}

static void *keep_syncing(void *state) {
    struct syncer *syncer = state;
    struct timespec began;
    clock_gettime(CLOCK_MONOTONIC, &began);
    sync_file(syncer);
    close_folders(syncer, true);
    while (wait_a_second(syncer, began)) {
        clock_gettime(CLOCK_MONOTONIC, &began);
        sync_file(syncer);
    }
    return NULL;
}

/* A folder that the user may not read cannot be synced, and is not one that tare made. */
static bool open_folders(struct syncer *syncer, const char *folder) {
    for (int i = 0; i < SYNCER_FOLDERS; i++) {
        syncer->folders[i] = openat(i ? syncer->folders[i - 1] : AT_FDCWD, i ? ".." : folder,
                                    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (syncer->folders[i] < 0) {
            return errno == EACCES;
        }
    }
    return true;
}

/** Returns 0, or the cause as errno has it. */
static int start_thread(struct syncer *syncer) {
    pthread_condattr_t clock;
    pthread_condattr_init(&clock);
    pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
    pthread_cond_init(&syncer->wake, &clock);
    pthread_condattr_destroy(&clock);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&syncer->thread, &attributes, keep_syncing, syncer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

bool syncer_start(struct syncer *syncer, int fd, const char *folder) {
    *syncer = (struct syncer){.fd = fd, .has_unsynced = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    int failure = open_folders(syncer, folder) ? start_thread(syncer) : errno;
    if (failure) {
        close_folders(syncer, false);
        errno = failure;
    }
    syncer->is_running = !failure;
    return !failure;
}

void syncer_mark(struct syncer *syncer) {
    syncer->has_unsynced = true;
}

bool syncer_check(struct syncer *syncer) {
    int failure = syncer->failure;
    if (failure) {
        errno = failure;
    }
    return !failure;
}

bool syncer_stop(struct syncer *syncer) {
    if (!syncer->is_running) {
        return true;
    }
    pthread_mutex_lock(&syncer->lock);
    syncer->stops = true;
    pthread_cond_signal(&syncer->wake);
    pthread_mutex_unlock(&syncer->lock);
    pthread_join(syncer->thread, NULL);
    pthread_cond_destroy(&syncer->wake);
    syncer->is_running = false;
    sync_file(syncer);
    return syncer_check(syncer);
}
