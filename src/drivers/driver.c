#include "drivers/driver.h"

#include "base/number.h"
#include "os/interrupt.h"

bool driver_start(struct driver *driver, struct error *err) {
    if (!driver->pool && (driver->pool = pool_open(err))) {
        pool_follow_stops(driver->pool, true);
    }
    return driver->pool != NULL;
}

void driver_warn(struct driver *driver, const char *format, ...) {
    struct buffer message = {0};
    BUFFER_FORMAT_ARGUMENTS(&message, format);
    driver->warn(buffer_string(&message));
    buffer_destroy(&message);
}

void driver_warn_all(struct driver *driver, string_list messages) {
    for (size_t i = 0; i < messages.count; i++) {
        driver->warn(messages.items[i]);
    }
}

bool driver_ignore(struct driver *driver, const struct request *request, ignored_list ignored,
                   struct error *err) {
    struct arena *arena = &driver->arena;
    size_t before = driver->ignored.count;
    ignored_extend(arena, &driver->ignored, ignored);
    string_list lines = {0};
    for (size_t i = before; i < driver->ignored.count; i++) {
        LIST_PUSH(arena, &lines, ignored_describe(arena, driver->ignored.items[i]));
    }
    if (request->strict && lines.count) {
        return FAIL(err, "--strict: %zu setting%s cannot be honoured\n%s", lines.count,
                    number_plural(lines.count), strings_join(arena, lines, "\n"));
    }
    driver_warn_all(driver, lines);
    return true;
}

void driver_fail(struct driver *driver, const char *message) {
    LIST_PUSH(&driver->arena, &driver->errors, arena_string(&driver->arena, message));
}

void driver_conclude(struct driver *driver, const struct stream *stream) {
    const struct run *run = &stream->run;
    driver->fails = !run_has_passed(run);
    if (comparisons_may_be_slower(run->comparisons, &run->bench)) {
        driver->status = (int)run->bench.inconclusive_exit;
    }
    /* Such as tests that cannot be read, or a submission that is not accepted. */
    for (size_t i = 0; i < run->stages.count; i++) {
        const struct stage *stage = run->stages.items[i];
        bool is_tares = stage->kind != STAGE_PREPARE && stage->kind != STAGE_FOLLOW_UP;
        if (is_tares && stage->result.status == STATUS_ERROR) {
            driver_fail(driver, stage->result.reason ? stage->result.reason : stage->name);
        }
    }
    for (size_t i = 0; i < run->problems.count; i++) {
        driver_fail(driver, run->problems.items[i]);
    }
    for (size_t i = 0; i < stream->unheard.count; i++) {
        driver_fail(driver, stream->unheard.items[i]);
    }
    /* A replay of an interrupted run was not itself interrupted. */
    driver->signal = interrupt_signal() ? run->signal : 0;
}

void driver_close(struct driver *driver) {
    if (driver->pool) {
        pool_close(driver->pool);
    }
    recording_destroy(&driver->continued);
    buffer_destroy(&driver->text);
    arena_destroy(&driver->arena);
}
