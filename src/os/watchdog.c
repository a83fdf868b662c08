#include "os/watchdog.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

/* A signal handler can reach only what is static. */
static struct {
    sigjmp_buf exit;
    struct slice mapping;
    double allowance;
    double deadline;
    volatile sig_atomic_t armed;
    volatile sig_atomic_t paused;
} watch;

/* NOLINTBEGIN(bugprone-signal-handler): these are plain system calls */
static void on_tick(int signal) {
    (void)signal;
    if (!watch.armed) {
        return;
    }
    int saved_errno = errno;
    if (watch.mapping.length) {
        madvise((void *)watch.mapping.data, watch.mapping.length, MADV_DONTNEED);
    }
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    double now = (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    errno = saved_errno;
    /* Most work ends before the first tick, and so never pays for reading this clock. */
    if (watch.deadline == 0) {
        watch.deadline = now + watch.allowance;
    } else if (now > watch.deadline && !watch.paused) {
        watch.armed = false;
        siglongjmp(watch.exit, 1);
    }
}
/* NOLINTEND(bugprone-signal-handler) */

static void tick_every(long microseconds) {
    struct timeval period = {.tv_usec = microseconds};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void allow_ticks(void) {
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
}

bool watchdog_run(void (*work)(void *), void *context, double cpu_seconds, struct slice mapping) {
    static bool ticks_allowed;
    if (!ticks_allowed) {
        allow_ticks();
        ticks_allowed = true;
    }
    watch.mapping = mapping;
    watch.allowance = cpu_seconds;
    watch.deadline = 0;
    if (sigsetjmp(watch.exit, 0)) {
        /* The jump left the handler with the signal still blocked. */
        ticks_allowed = false;
        tick_every(0);
        return false;
    }
    watch.armed = true;
    tick_every(mapping.length ? 1000 : 100000);
    work(context);
    watch.armed = false;
    tick_every(0);
    return true;
}

void watchdog_pause(bool paused) {
    watch.paused = paused;
}
