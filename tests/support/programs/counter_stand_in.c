/* Preloaded, it stands in for a hardware counter of instructions: perf_event_open() counts page
 * faults instead, which any kernel can, with all else as it was asked for. COUNTER=none is a
 * machine without counters, and COUNTER=forbidden one that does not allow them. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

long syscall(long number, ...);

long syscall(long number, ...) {
    void *words[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < 6; i++) {
        words[i] = va_arg(list, void *);
    }
    va_end(list);
    const char *counter = getenv("COUNTER");
    struct perf_event_attr *event = words[0];
    if (number == SYS_perf_event_open && counter) {
        errno = strcmp(counter, "none") == 0 ? ENOENT : EACCES;
        return -1;
    }
    if (number == SYS_perf_event_open && event->type == PERF_TYPE_HARDWARE &&
        (__u32)event->config == PERF_COUNT_HW_INSTRUCTIONS) {
        event->type = PERF_TYPE_SOFTWARE;
        event->config = PERF_COUNT_SW_PAGE_FAULTS;
    }
    long (*real)(long, ...) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
