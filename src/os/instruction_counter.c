#include "os/instruction_counter.h"

#include "os/file.h"
#include "os/path_lookup.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's two clocks are not read at one instant. */
static const double LEAST_SHARE_COUNTED = 0.999;

static void close_all(void *counter) {
    const struct instruction_counter *own = counter;
    for (size_t i = 0; i < own->descriptors.count; i++) {
        close(own->descriptors.items[i]);
    }
}

/** `unit` is the type of one kind of core's monitoring unit, or 0 where there is only one. */
static bool open_one(struct instruction_counter *counter, struct arena *arena, uint64_t unit,
                     struct error *err) {
    struct perf_event_attr event = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof event,
        .config = unit << 32 | PERF_COUNT_HW_INSTRUCTIONS,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    long fd = syscall(SYS_perf_event_open, &event, 0L, -1L, -1L, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0) {
        LIST_PUSH(arena, &counter->descriptors, (int)fd);
        return true;
    }
    if (errno == EACCES || errno == EPERM) {
        return FAIL(err, "perf_event_open is forbidden, by kernel.perf_event_paranoid above 2 or "
                         "by a container");
    }
    return errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV
               ? FAIL(err, "this machine has no hardware counter of instructions")
               : FAIL_ERRNO(err, "perf_event_open failed");
}

bool instruction_counter_open(struct instruction_counter **counter, struct arena *arena,
                              struct error *err) {
    *counter = ARENA_NEW(arena, struct instruction_counter, 1);
    arena_defer(arena, close_all, *counter);
    string_list kinds = path_glob(arena, "/sys/bus/event_source/devices", "*/cpus");
    if (kinds.count < 2) {
        return open_one(*counter, arena, 0, err);
    }
    for (size_t i = 0; i < kinds.count; i++) {
        const char *path = path_join(arena, path_folder(arena, kinds.items[i]), "type");
        /* One that is no core's refuses. One that is missed shows in the time that was counted. */
        open_one(*counter, arena, strtoul(file_read_or_empty(arena, path), NULL, 10), err);
    }
    return (*counter)->descriptors.count > 0;
}

bool instruction_counter_read(const struct instruction_counter *counter, uint64_t *count,
                              struct error *err) {
    uint64_t enabled = 0;
    uint64_t running = 0;
    *count = 0;
    for (size_t i = 0; i < counter->descriptors.count; i++) {
        struct {
            uint64_t count;
            uint64_t enabled;
            uint64_t running;
        } reading;
        if (read(counter->descriptors.items[i], &reading, sizeof reading) != sizeof reading) {
            return FAIL_ERRNO(err, "cannot read the hardware counter");
        }
        *count += reading.count;
        running += reading.running;
        enabled = reading.enabled > enabled ? reading.enabled : enabled;
    }
    return (double)running >= LEAST_SHARE_COUNTED * (double)enabled ||
           FAIL(err,
                "the hardware counter ran for only %.1f%% of the time, since something else uses "
                "it; try --counter valgrind",
                100 * (double)running / (double)enabled);
}
