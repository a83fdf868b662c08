#include "store/log.h"

#include "base/path.h"
#include "os/file.h"
#include "store/record.h"
#include "store/record_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    /* A reader holds the lock for an instant, and a killed run may not quite have exited. */
    LOCK_TRIES = 50,
    LOCK_PAUSE_MILLISECONDS = 20,
};

/* A file system without locks counts as not locked. */
static bool is_locked(int fd, int kind) {
    return flock(fd, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool log_is_live(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool live = fd >= 0 && is_locked(fd, LOCK_SH);
    if (fd >= 0) {
        close(fd);
    }
    return live;
}

bool log_create(struct log *log, struct arena *arena, const char *folder, struct error *err) {
    *log = (struct log){.folder = arena_string(arena, folder),
                        .path = path_join(arena, folder, LOG_FILE),
                        .draft = path_join(arena, folder, LOG_FILE ".new")};
    log->fd = open(log->draft, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (log->fd < 0) {
        return FAIL_ERRNO(err, "cannot create the run's log %s", log->path);
    }
    flock(log->fd, LOCK_EX);
    return true;
}

bool log_reopen(struct log *log, struct arena *arena, const char *folder, struct error *err) {
    *log = (struct log){.folder = arena_string(arena, folder),
                        .path = path_join(arena, folder, LOG_FILE)};
    log->fd = open(log->path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (log->fd < 0) {
        return FAIL_ERRNO(err, "cannot open the run's log %s", log->path);
    }
    for (int tries = 0; is_locked(log->fd, LOCK_EX); tries++) {
        if (tries == LOCK_TRIES) {
            return FAIL(err, "the run %s is still going, so it cannot be resumed",
                        path_name(folder));
        }
        poll(NULL, 0, LOCK_PAUSE_MILLISECONDS);
    }
    return true;
}

static bool fail_to_write(const struct log *log, struct error *err) {
    return FAIL_ERRNO(err, "cannot write the run's log %s", log->path);
}

static bool write_lines(struct log *log, struct error *err) {
    bool ok = file_write_all(log->fd, buffer_slice(&log->line)) || fail_to_write(log, err);
    log->line.length = 0;
    syncer_mark(&log->syncer);
    return ok;
}

static bool fail_to_sync(const struct log *log, struct error *err) {
    return FAIL_ERRNO(err, "cannot sync the run's log %s to the disk", log->path);
}

static bool start_syncing(struct log *log, struct error *err) {
    return syncer_start(&log->syncer, log->fd, log->folder) || fail_to_sync(log, err);
}

/* A last line that lacks only its newline is whole, and gets one. */
static bool mend_end(struct log *log, struct error *err) {
    struct buffer text = {0};
    bool ok = file_read(log->path, LOG_LARGEST, &text, err);
    const char *newline = ok ? memrchr(buffer_string(&text), '\n', text.length) : NULL;
    struct slice last =
        newline ? slice_from(buffer_slice(&text), (size_t)(newline + 1 - text.data)) : slice_of("");
    json_error_t syntax;
    json_t *whole = record_parse(last, &syntax);
    if (whole) {
        buffer_put(&log->line, '\n');
    } else if (last.length && ftruncate(log->fd, (off_t)(text.length - last.length)) != 0) {
        ok = fail_to_write(log, err);
    }
    json_decref(whole);
    buffer_destroy(&text);
    return ok;
}

static void open_line(struct buffer *line, const char *event) {
    buffer_put(line, '{');
    record_string(line, "event", event);
}

bool log_resume(struct log *log, const struct run *now, double seconds, struct error *err) {
    if (!mend_end(log, err)) {
        return false;
    }
    open_line(&log->line, "resume");
    record_seconds(&log->line, "seconds", seconds);
    record_flag(&log->line, "dirty", now->dirty);
    record_strings(&log->line, "tests", now->tests);
    record_fields(&log->line, run_request_fields, now, RECORD_WHOLE_PATHS);
    buffer_add(&log->line, "}\n");
    return write_lines(log, err) && start_syncing(log, err);
}

static void add_plan(struct buffer *line, const struct run *run) {
    const char **suites = run->test_suites.items;
    for (size_t first = 0, end = 0; first < run->tests.count; first = end) {
        while (end < run->tests.count && strcmp(suites[end], suites[first]) == 0) {
            end++;
        }
        open_line(line, "plan");
        record_string(line, "suite", suites[first]);
        record_strings(line, "tests", (string_list){run->tests.items + first, end - first});
        buffer_add(line, "}\n");
    }
}

/* The lines that tell of a run and its tests. The first of a log also has the format. */
static void add_run(struct buffer *line, const char *event, const struct run *run) {
    record_string(line, "event", event);
    record_run_start(line, run);
    record_bench(line, run->bench);
    buffer_add(line, "}\n");
    add_plan(line, run);
}

/* The end has them too, but a run that is killed has no end. */
static void add_ignored(struct log *log, const struct run *run) {
    if (run->ignored.count != log->ignored_count) {
        log->ignored_count = run->ignored.count;
        open_line(&log->line, "ignored");
        record_fields(&log->line, run_ignored_fields, run, RECORD_NAMES);
        buffer_add(&log->line, "}\n");
    }
}

static bool write_start(struct log *log, const struct run *run, struct error *err) {
    buffer_put(&log->line, '{');
    record_whole(&log->line, "format", RECORD_FORMAT);
    add_run(&log->line, "start", run);
    add_ignored(log, run);
    if (!write_lines(log, err) ||
        (rename(log->draft, log->path) != 0 && !fail_to_write(log, err))) {
        return false;
    }
    log->draft = NULL;
    return start_syncing(log, err);
}

static bool store_event(struct log *log, const struct event *event, struct error *err) {
    struct buffer *line = &log->line;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
        return write_start(log, event->run, err);
    case EVENT_PLANNED:
        add_ignored(log, event->run);
        buffer_put(line, '{');
        add_run(line, "planned", event->run);
        return write_lines(log, err);
    case EVENT_ATTEMPT:
    case EVENT_RESULT:
        open_line(line, event->kind == EVENT_RESULT ? "result" : "attempt");
        record_result(line, event->result, RECORD_NAMES);
        break;
    case EVENT_STAGE:
        add_ignored(log, event->run);
        open_line(line, "stage");
        record_stage(line, event->stage, RECORD_NAMES);
        break;
    case EVENT_COMPARISON:
        open_line(line, "comparison");
        record_comparison(line, event->comparison);
        break;
    case EVENT_NOTE:
    case EVENT_PROBLEM:
        open_line(line, event->kind == EVENT_NOTE ? "note" : "problem");
        record_string(line, "text", event->text);
        break;
    case EVENT_RUN_FINISHED:
        open_line(line, "end");
        record_run_end(line, event->run);
        record_summary(line, event->run);
        record_flag(line, "dirty", event->run->dirty);
        record_whole(line, "failures", event->run->failures);
        log->has_end = true;
        break;
    default:
        return true;
    }
    buffer_add(line, "}\n");
    return log->has_end || write_lines(log, err);
}

/* Once the run has finished, it is log_finish() that tells of a failed sync. */
static bool handle(void *state, const struct event *event, struct error *err) {
    struct log *log = state;
    return log->muted || (store_event(log, event, err) &&
                          (log->has_end || syncer_check(&log->syncer) || fail_to_sync(log, err)));
}

struct listener log_listener(struct log *log) {
    return (struct listener){handle, log};
}

bool log_finish(struct log *log, struct error *err) {
    if (!log->has_end) {
        return true;
    }
    if (!write_lines(log, err) || !(syncer_stop(&log->syncer) || fail_to_sync(log, err))) {
        return false;
    }
    /* A network file system may not tell of a full disk until the file is closed. */
    bool closed = close(log->fd) == 0;
    log->fd = -1;
    return closed || fail_to_write(log, err);
}

void log_close(struct log *log) {
    syncer_stop(&log->syncer);
    if (log->path && log->fd >= 0) {
        close(log->fd);
    }
    if (log->draft) {
        struct arena arena = {0};
        unlink(log->draft);
        rmdir(path_folder(&arena, log->draft));
        arena_destroy(&arena);
    }
    buffer_destroy(&log->line);
    *log = (struct log){0};
}
