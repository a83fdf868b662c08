#include "drivers/gvtester/listener.h"

#include "drivers/gvtester/results.h"
#include "os/file.h"
#include "report/output.h"

enum {
    CSV_COMMAS = 8
};

static int tool_code(const struct result *result) {
    if (result->exited) {
        return result->exit_code;
    }
    if (result->signal) {
        return -result->signal;
    }
    return result->status == STATUS_TIMEOUT ? KERNEL_TIMEOUT : KERNEL_CONFIGURATION_ERROR;
}

static void take_result(struct kernel *kernel, const struct result *result) {
    kernel->passed = status_fails(result->status) ? MAYBE_FALSE : MAYBE_TRUE;
    kernel->tool_returned = tool_code(result);
    kernel->returned = result->unmatched.count ? KERNEL_REGEX_MISMATCH : kernel->tool_returned;
    /* The patterns are looked for only if the code was right. */
    for (size_t i = 0;
         (kernel->passed == MAYBE_TRUE || result->unmatched.count) && i < kernel->patterns.count;
         i++) {
        struct kernel_pattern *pattern = &kernel->patterns.items[i];
        pattern->matched =
            strings_contain(result->unmatched, pattern->source) ? MAYBE_FALSE : MAYBE_TRUE;
    }
}

static bool print_piece(void *logger, struct slice piece, struct error *err) {
    (void)err;
    gv_print_bytes(logger, piece);
    return true;
}

static bool print_output(struct gv_logger *logger, const struct result *result, struct error *err) {
    uint64_t split = output_is_whole(result) ? result->errors_start : 0;
    bool ok = output_visit(result, split, UINT64_MAX, print_piece, logger, err);
    gv_print(logger, "\n");
    ok = ok && output_visit(result, 0, split, print_piece, logger, err);
    gv_print(logger, "\n");
    return ok;
}

static bool report_failure(struct gv_logger *logger, struct arena *arena,
                           const struct kernel *kernel, const struct result *result,
                           struct error *err) {
    for (size_t i = 0; i < kernel->patterns.count; i++) {
        if (kernel->patterns.items[i].matched == MAYBE_FALSE) {
            gv_log(logger, GV_ERROR, "%s: Regex \"%s\" failed to match output!", kernel->path,
                   kernel->patterns.items[i].source);
        }
    }
    /* Where the codes do not tell the cause, tare's reason does. */
    bool codes_tell = result->status == STATUS_FAIL && result->exited;
    gv_log(logger, GV_ERROR, "[Thread-%u] %s FAILED with %s expected %s%s", result->slot + 1,
           kernel->path, gv_code_name(arena, kernel->returned),
           gv_code_name(arena, kernel->expected),
           codes_tell ? "" : arena_format(arena, " (%s)", result->reason));
    return logger->level == GV_CRITICAL || !result->usage.measured ||
           print_output(logger, result, err);
}

static bool write_row(struct gv_listener *listener, struct slice row, struct error *err) {
    struct buffer line = {0};
    buffer_append(&line, row.data, row.length);
    buffer_put(&line, '\n');
    bool ok = true;
    if (listener->csv_fd < 0) {
        gv_print_bytes(listener->logger, buffer_slice(&line));
    } else {
        ok = file_write_all(listener->csv_fd, buffer_slice(&line)) ||
             FAIL_ERRNO(err, "cannot write %s", listener->csv_path);
    }
    buffer_destroy(&line);
    return ok;
}

struct row_search {
    struct gv_listener *listener;
    bool found;
};

/* The row is the first line of standard output that has nine fields. */
static bool find_row(void *context, struct slice piece, struct error *err) {
    struct row_search *search = context;
    for (size_t start = 0, end = 0; !search->found && start < piece.length; start = ++end) {
        size_t commas = 0;
        for (; end < piece.length && piece.data[end] != '\n'; end++) {
            commas += piece.data[end] == ',';
        }
        search->found = commas == CSV_COMMAS;
        if (search->found &&
            !write_row(search->listener, (struct slice){piece.data + start, end - start}, err)) {
            return false;
        }
    }
    return true;
}

static bool hear_result(struct gv_listener *listener, const struct result *result,
                        struct error *err) {
    struct gv_logger *logger = listener->logger;
    struct kernel *kernel = &listener->kernels.items[result->position];
    if (result->status == STATUS_SKIP) {
        gv_log(logger, GV_WARNING, "Skipping %s test:%s", kernel->expected ? "xfail" : "pass",
               kernel->path);
    }
    if (result->status == STATUS_SKIP || result->status == STATUS_NOT_RUN) {
        return true;
    }
    struct arena arena = {0};
    bool ok = true;
    take_result(kernel, result);
    if (kernel->passed == MAYBE_TRUE) {
        gv_log(logger, GV_INFO, "[Thread-%u] %s PASSED (%s)", result->slot + 1, kernel->path,
               kernel->expected ? "xfail" : "pass");
    } else if (result->had_slot) {
        ok = report_failure(logger, &arena, kernel, result, err);
    }
    if (ok && listener->time_as_csv) {
        ok = output_visit(result, 0, result->errors_start, find_row,
                          &(struct row_search){listener, false}, err);
    }
    if (logger->level == GV_DEBUG) {
        gv_log(logger, GV_DEBUG, "%s", gv_describe(&arena, kernel));
    }
    if (kernel->passed == MAYBE_FALSE && listener->stop_on_fail) {
        gv_log(logger, GV_INFO, "Trying to stop on first failure");
    }
    arena_destroy(&arena);
    return ok;
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct gv_listener *listener = state;
    struct gv_logger *logger = listener->logger;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
        gv_log(logger, GV_INFO, "Using %u threads", event->run->jobs);
        gv_log(logger, GV_INFO, "Running tests...");
        return !listener->time_as_csv ||
               write_row(
                   listener,
                   slice_of("kernel,status,clang,opt,bugle,vcgen,cruncher,boogiedriver,total"),
                   err);
    case EVENT_TEST_STARTED:
        gv_log(logger, GV_INFO, "[Thread-%u] Running test %s", event->slot + 1,
               listener->kernels.items[event->position].path);
        return true;
    case EVENT_RESULT:
        return hear_result(listener, event->result, err);
    case EVENT_NOTE:
        gv_log(logger, GV_WARNING, "%s", event->text);
        return true;
    default:
        return true;
    }
}

struct listener gv_listen(struct gv_listener *listener) {
    return (struct listener){handle, listener};
}
