#include "drivers/ci/gauge.h"

#include "os/file.h"

#include <stdlib.h>

/** The number after `key` in one of the kernel's tables, or 0. */
static uint64_t read_number(const char *path, const char *key) {
    struct buffer text = {0};
    struct error unknown;
    file_read_start(path, 64 * (size_t)1024, &text, &unknown);
    const char *found = strstr(buffer_string(&text), key);
    uint64_t number = found ? strtoull(found + strlen(key), NULL, 10) : 0;
    buffer_destroy(&text);
    return number;
}

uint64_t gauge_total(void) {
    return 1024 * read_number("/proc/meminfo", "MemTotal:");
}

static uint64_t count_kills(void) {
    return read_number("/proc/vmstat", "\noom_kill ");
}

static void sample(struct gauge *gauge) {
    uint64_t total = gauge_total();
    uint64_t available = 1024 * read_number("/proc/meminfo", "MemAvailable:");
    if (available && available < total && total - available > gauge->peak) {
        gauge->peak = total - available;
    }
}

void gauge_start(struct gauge *gauge) {
    *gauge = (struct gauge){.kills_before = count_kills()};
    sample(gauge);
}

static bool handle(void *gauge, const struct event *event, struct error *err) {
    (void)err;
    if (event->kind == EVENT_PROGRESS) {
        sample(gauge);
    }
    return true;
}

struct listener gauge_listener(struct gauge *gauge) {
    return (struct listener){handle, gauge};
}

void gauge_read(struct gauge *gauge, struct stage *stage) {
    sample(gauge);
    uint64_t kills = count_kills();
    stage->machine_memory = gauge->peak;
    stage->memory_kills = kills > gauge->kills_before ? (size_t)(kills - gauge->kills_before) : 0;
}
