#include "report/ctest/console.h"

#include "base/escape.h"
#include "os/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static enum colour_choice heed_variables(enum colour_choice colour) {
    const char *forced = getenv("CLICOLOR_FORCE");
    if (colour != COLOUR_AUTO) {
        return colour;
    }
    if (forced && forced[0] && strcmp(forced, "0") != 0) {
        return COLOUR_ALWAYS;
    }
    return string_equal(getenv("CLICOLOR"), "0") ? COLOUR_NEVER : COLOUR_AUTO;
}

bool ctest_console_open(struct ctest_console *console, const struct ctest_display *display, int fd,
                        enum colour_choice colour, struct error *err) {
    const char *path = display->log_file;
    *console = (struct ctest_console){.log_file = path, .is_quiet = display->is_quiet};
    screen_init(&console->out, fd, heed_variables(colour));
    console->log_fd =
        path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666) : -1;
    return !path || console->log_fd >= 0 || FAIL_ERRNO(err, "cannot write %s", path);
}

void ctest_console_add(struct ctest_console *console, enum ink ink, struct slice text) {
    if (console->log_fd >= 0) {
        escape_output(&console->for_log, text);
    }
    if (console->is_quiet) {
        return;
    }
    if (ink == INK_PLAIN || !console->out.has_colour) {
        escape_output(&console->out.pending, text);
        return;
    }
    struct buffer safe = {0};
    escape_output(&safe, text);
    screen_print(&console->out, ink, "%s", buffer_string(&safe));
    buffer_destroy(&safe);
}

void ctest_console_print(struct ctest_console *console, enum ink ink, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    ctest_console_add(console, ink, buffer_slice(&text));
    buffer_destroy(&text);
}

static void flush(struct ctest_console *console) {
    struct error *trouble = &console->trouble;
    struct buffer *log = &console->for_log;
    console->has_failed |= !screen_flush(&console->out, trouble);
    if (log->length && !file_write_all(console->log_fd, buffer_slice(log))) {
        error_set_errno(trouble, "cannot write %s", console->log_file);
        console->has_failed = true;
    }
    log->length = 0;
}

void ctest_console_complain(struct ctest_console *console, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    buffer_put(&text, '\n');
    int fd = console->out.fd;
    console->out.status.length = 0;
    flush(console);
    console->out.fd = STDERR_FILENO;
    ctest_console_add(console, INK_PLAIN, buffer_slice(&text));
    flush(console);
    console->out.fd = fd;
    buffer_destroy(&text);
}

bool ctest_console_flush(struct ctest_console *console, struct error *err) {
    flush(console);
    return !console->has_failed || FAIL(err, "%s", console->trouble.message);
}

void ctest_console_close(struct ctest_console *console) {
    if (console->log_fd >= 0) {
        close(console->log_fd);
    }
    screen_destroy(&console->out);
    buffer_destroy(&console->for_log);
}
