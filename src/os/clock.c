#include "os/clock.h"

#include <math.h>
#include <time.h>

double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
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
