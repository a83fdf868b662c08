#include "measure/usage/usage.h"

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static uint64_t peak_of(const struct rusage *usage) {
    return (uint64_t)usage->ru_maxrss * 1024;
}

void usage_add(struct usage *usage, const struct rusage *reaped) {
    usage->cpu_seconds += seconds_of(reaped->ru_utime) + seconds_of(reaped->ru_stime);
    if (peak_of(reaped) > usage->peak_memory) {
        usage->peak_memory = peak_of(reaped);
    }
}
