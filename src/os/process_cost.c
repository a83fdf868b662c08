#include "os/process_cost.h"

#include "os/process_tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The fields of /proc/PID/stat, as proc(5) numbers them. */
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10,
    STAT_MAJOR_FAULTS = 12,
    STAT_USER_TICKS = 14,
    STAT_SYSTEM_TICKS = 15,
    STAT_CHILD_USER_TICKS = 16,
    STAT_CHILD_SYSTEM_TICKS = 17,
    STAT_THREADS = 20,
    STAT_STACK_START = 28,
    FLAG_FORKED_WITHOUT_EXEC = 0x40,
    /* `status` lists the user's groups before the memory. */
    TEXT_SIZE = 16 * 1024,
    /* One read gives a page at most, so a longer list may go on. */
    WHOLE_READ = 4000,
    /* It matters little how much of this a fork has inherited. */
    SMALL_FORK = 1 << 20,
};

/** Returns the length of the text, which is empty if the file cannot be read. */
static size_t read_file(pid_t pid, const char *name, char text[TEXT_SIZE]) {
    snprintf(text, TEXT_SIZE, "/proc/%d/%s", pid, name);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd >= 0 ? read(fd, text, TEXT_SIZE - 1) : 0;
    if (fd >= 0) {
        close(fd);
    }
    size_t length = count > 0 ? (size_t)count : 0;
    text[length] = '\0';
    return length;
}

static uint64_t bytes_after(const char *text, const char *label) {
    const char *line = strstr(text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

static double seconds_of(uint64_t ticks) {
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

/* Its clock is finer than the ticks, which are a hundredth of a second. */
static double own_cpu_seconds(pid_t pid, uint64_t ticks) {
    clockid_t clock = 0;
    struct timespec time;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) {
        return seconds_of(ticks);
    }
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/** Returns the number of its threads, or 0 if it is gone. */
static uint64_t read_cost(pid_t pid, struct process_cost *cost) {
    char text[TEXT_SIZE];
    /* The name before the state may hold anything. */
    char *rest = read_file(pid, "stat", text) ? strrchr(text, ')') : NULL;
    if (!rest || strlen(rest) < strlen(") S ")) {
        return 0;
    }
    char state = rest[strlen(") ")];
    rest += strlen(") S");
    uint64_t fields[STAT_STACK_START + 1] = {0};
    for (int i = STAT_PARENT; i <= STAT_STACK_START; i++) {
        fields[i] = strtoull(rest, &rest, 10);
    }
    *cost = (struct process_cost){
        .pid = pid,
        .parent = (pid_t)fields[STAT_PARENT],
        .is_asleep = state != 'R' && state != 'D',
        .is_fork = (fields[STAT_FLAGS] & FLAG_FORKED_WITHOUT_EXEC) != 0,
        .image = fields[STAT_STACK_START],
        .faults = fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS],
        .cpu_seconds = own_cpu_seconds(pid, fields[STAT_USER_TICKS] + fields[STAT_SYSTEM_TICKS]) +
                       seconds_of(fields[STAT_CHILD_USER_TICKS] + fields[STAT_CHILD_SYSTEM_TICKS]),
    };
    /* In pages: the size, what is resident, and what of that is not anonymous. */
    read_file(pid, "statm", text);
    rest = text + strcspn(text, " ");
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t resident = page * strtoull(rest, &rest, 10);
    uint64_t mapped = page * strtoull(rest, &rest, 10);
    cost->mapped = mapped < resident ? mapped : resident;
    cost->anonymous = resident - cost->mapped;
    return fields[STAT_THREADS];
}

/* A look is mostly the opening of files, so the list of threads is not opened for one thread. */
static void add_children(struct arena *arena, pid_t parent, uint64_t threads, pid_list *found) {
    char text[TEXT_SIZE];
    char name[sizeof "task/2147483647/children"];
    snprintf(name, sizeof name, "task/%u/children", (unsigned)parent);
    if (threads > 1 || read_file(parent, name, text) > WHOLE_READ) {
        process_tree_add_listed_children(arena, parent, found);
        return;
    }
    char *rest = text;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;) {
        LIST_PUSH(arena, found, (pid_t)child);
    }
}

/* Siblings stand together, and in the order of their parents. */
static void read_peaks_of_forkers(cost_list costs) {
    char text[TEXT_SIZE];
    for (size_t child = 0, from = 0; child < costs.count; child++) {
        struct process_cost *parent = footprint_find_parent(costs, child, &from);
        if (parent && !parent->peak && costs.items[child].is_fork &&
            costs.items[child].anonymous > SMALL_FORK && read_file(parent->pid, "status", text)) {
            parent->peak = bytes_after(text, "\nVmHWM:");
        }
    }
}

cost_list process_cost_list(struct arena *arena) {
    bool is_listed = process_tree_lists_children();
    pid_list pids = is_listed ? (pid_list){0} : process_tree_descendants(arena, (pid_list){0});
    if (is_listed) {
        add_children(arena, getpid(), 1, &pids);
    }
    cost_list costs = {0};
    for (size_t i = 0; i < pids.count; i++) {
        struct process_cost cost;
        uint64_t threads = read_cost(pids.items[i], &cost);
        if (threads) {
            LIST_PUSH(arena, &costs, cost);
        }
        if (threads && is_listed) {
            add_children(arena, cost.pid, threads, &pids);
        }
    }
    read_peaks_of_forkers(costs);
    return costs;
}

uint64_t process_cost_share(pid_t pid) {
    char text[TEXT_SIZE];
    read_file(pid, "smaps_rollup", text);
    return bytes_after(text, "\nPss:");
}
