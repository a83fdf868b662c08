#include "os/host.h"

#include "os/file.h"
#include "os/path_lookup.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_CPUS = 16384
};

/** The CPUs that a quota and a period, in microseconds, add up to; UINT_MAX for no quota. */
static unsigned cpus_of_quota(const char *quota_and_period) {
    char *rest = NULL;
    long long quota = strtoll(quota_and_period, &rest, 10);
    long long period = strtoll(rest, NULL, 10);
    return quota > 0 && period > 0 ? (unsigned)((quota + period - 1) / period) : UINT_MAX;
}

static unsigned cpu_quota(struct arena *arena) {
    unsigned least = cpus_of_quota(arena_format(
        arena, "%s %s", file_read_or_empty(arena, "/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
        file_read_or_empty(arena, "/sys/fs/cgroup/cpu/cpu.cfs_period_us")));
    const char *line = strstr(file_read_or_empty(arena, "/proc/self/cgroup"), "0::/");
    const char *group = line ? arena_copy(arena, line + 3, strcspn(line + 3, "\n")) : "/";
    for (;; group = path_folder(arena, group)) {
        const char *path = arena_format(arena, "/sys/fs/cgroup%s/cpu.max", group);
        unsigned cpus = cpus_of_quota(file_read_or_empty(arena, path));
        least = cpus < least ? cpus : least;
        if (strcmp(group, "/") == 0) {
            return least;
        }
    }
}

unsigned host_cpu_count(void) {
    struct arena arena = {0};
    size_t size = CPU_ALLOC_SIZE(MOST_CPUS);
    cpu_set_t *allowed = arena_alloc(&arena, size);
    long count = sched_getaffinity(0, size, allowed) == 0 ? CPU_COUNT_S(size, allowed)
                                                          : sysconf(_SC_NPROCESSORS_ONLN);
    unsigned quota = cpu_quota(&arena);
    arena_destroy(&arena);
    count = count < quota ? count : quota;
    return count > 0 ? (unsigned)count : 1;
}

/** The number after `key` in one of the kernel's tables, or 0. */
static uint64_t read_number(const char *path, const char *key) {
    struct arena arena = {0};
    const char *found = strstr(file_read_or_empty(&arena, path), key);
    uint64_t number = found ? strtoull(found + strlen(key), NULL, 10) : 0;
    arena_destroy(&arena);
    return number;
}

uint64_t host_memory_total(void) {
    return 1024 * read_number("/proc/meminfo", "MemTotal:");
}

uint64_t host_memory_available(void) {
    return 1024 * read_number("/proc/meminfo", "MemAvailable:");
}

uint64_t host_memory_kills(void) {
    return read_number("/proc/vmstat", "\noom_kill ");
}

const char *host_own_program(struct arena *arena) {
    return path_resolve(arena, HOST_OWN_PROGRAM);
}

bool host_names_descriptor(const char *path) {
    return path_below("/dev/fd", path) || path_below("/proc", path);
}
