#include "engine/eviction.h"

#include "base/number.h"
#include "os/interrupt.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    LAG_MILLISECONDS = 200,
    /* scancel sends SIGCONT to all, before SIGTERM to any. Alone, it ends a suspension. */
    ANNOUNCED_MILLISECONDS = 2000,
    /* The controller looks at time limits twice a minute. Later, the limit has been raised. */
    SECONDS_BEFORE_LIMIT = 2,
    SECONDS_AFTER_LIMIT = 120,
};

static sigset_t announcement(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCONT);
    return set;
}

struct eviction eviction_watch(void) {
    struct eviction eviction = {.is_in_job = getenv("SLURMD_NODENAME") != NULL};
    const char *limit = getenv(EVICTION_VARIABLE);
    if (eviction.is_in_job) {
        /* Blocked, it still continues the process, and is kept for sigtimedwait(). */
        sigset_t set = announcement();
        sigprocmask(SIG_BLOCK, &set, NULL);
    }
    if (!limit || !number_parse_real(limit, &eviction.time_limit)) {
        eviction.time_limit = 0;
    }
    return eviction;
}

/* A time limit is not announced. */
static bool is_due(const struct eviction *eviction) {
    double overtime = (double)time(NULL) - eviction->time_limit;
    return overtime >= -SECONDS_BEFORE_LIMIT && overtime <= SECONDS_AFTER_LIMIT;
}

static bool looks_signalled(const struct result *result) {
    int signal = result->exited ? result->exit_code - 128 : result->signal;
    return result->status != STATUS_TIMEOUT &&
           (signal == SIGTERM || signal == SIGKILL || result->cause.kind == CAUSE_KEEPER_KILLED);
}

bool eviction_has_come(const struct eviction *eviction, const struct result *result) {
    if (eviction->is_in_job && !interrupt_signal()) {
        sigset_t set = announcement();
        int wait = sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGCONT
                       ? ANNOUNCED_MILLISECONDS
                   : is_due(eviction) || looks_signalled(result) ? LAG_MILLISECONDS
                                                                 : 0;
        if (wait) {
            poll(&(struct pollfd){.fd = interrupt_fd(), .events = POLLIN}, 1, wait);
        }
    }
    return eviction->is_in_job && interrupt_signal() == SIGTERM;
}
