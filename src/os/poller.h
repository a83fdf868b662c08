/* Waits for any of many descriptors, at a cost that does not grow with their number. The pool waits
 * for its keepers with it, and the Slurm executor for its workers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    POLLER_MOST_EVENTS = 64
};

enum poller_interest {
    POLLER_READABLE, /**< Reported for as long as there is something to read, or at the end. */
    POLLER_WRITABLE, /**< Reported once each time that there is room again. */
};

struct poller_event {
    void *owner;
    bool is_writable;
};

/** A poller is a descriptor, which is readable while it has an event; close() ends it. If there is
 *  none to be had, poller_add() fails. */
int poller_open(void);

/** Events of `fd` will carry `owner`. On failure errno has the cause. */
bool poller_add(int poller, int fd, enum poller_interest interest, void *owner);

void poller_remove(int poller, int fd);

/** Fills in `most` events at most, and returns how many: 0 at `deadline`, which is a time of
 *  clock_now() or INFINITY, or if a signal came. */
size_t poller_wait(int poller, double deadline, struct poller_event *events, size_t most);
