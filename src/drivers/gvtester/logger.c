#include "drivers/gvtester/logger.h"

#include "base/escape.h"
#include "base/job_log.h"
#include "os/file.h"

#include <errno.h>
#include <unistd.h>

const char *gv_level_name(enum gv_level level) {
    static const char *const names[] = {"DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"};
    return names[level];
}

/** Returns 0 or an errno value. */
static int say(int fd, struct slice text) {
    struct buffer safe = {0};
    escape_output(&safe, text);
    job_log_disarm(&safe);
    int failure = file_write_all(fd, buffer_slice(&safe)) ? 0 : errno;
    buffer_destroy(&safe);
    return failure;
}

void gv_log(struct gv_logger *logger, enum gv_level level, const char *format, ...) {
    if (level < logger->level) {
        return;
    }
    struct buffer text = {0};
    buffer_format(&text, "%s:", gv_level_name(level));
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    buffer_put(&text, '\n');
    say(STDERR_FILENO, buffer_slice(&text));
    buffer_destroy(&text);
}

void gv_print_bytes(struct gv_logger *logger, struct slice bytes) {
    logger->output_error = logger->output_error ? logger->output_error : say(STDOUT_FILENO, bytes);
}

void gv_print(struct gv_logger *logger, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    gv_print_bytes(logger, buffer_slice(&text));
    buffer_destroy(&text);
}
