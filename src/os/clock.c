#include "os/clock.h"

#include <math.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

static _Atomic int64_t unshared_lag;
static _Atomic int64_t *lag = &unshared_lag; /* In nanoseconds. */

double clock_now(void) {
    struct timespec now;
    int64_t before = 0;
    /* The process may be stopped between the two readings. */
    do {
        before = *lag;
        clock_gettime(CLOCK_MONOTONIC, &now);
    } while (before != *lag);
    return (double)now.tv_sec + (double)(now.tv_nsec - before) * 1e-9;
}

void clock_share(void) {
    void *page = lag == &unshared_lag ? mmap(NULL, sizeof *lag, PROT_READ | PROT_WRITE,
                                             MAP_SHARED | MAP_ANONYMOUS, -1, 0)
                                      : MAP_FAILED;
    lag = page == MAP_FAILED ? lag : page;
}

void clock_put_back(double seconds) {
    *lag += (int64_t)(seconds * 1e9);
}

int clock_poll_timeout(double deadline) {
    if (isinf(deadline)) {
        return -1;
    }
    double seconds = deadline - clock_now();
    if (seconds <= 0) {
        return 0;
    }
    return seconds > 3600 ? 3600 * 1000 : (int)(seconds * 1000) + 1;
}
