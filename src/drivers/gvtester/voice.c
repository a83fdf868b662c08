#include "drivers/gvtester/voice.h"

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

void gv_log(struct gv_voice *voice, enum gv_level level, const char *format, ...) {
    if (level < voice->level) {
        return;
    }
    struct buffer text = {0};
    buffer_format(&text, "%s:", gv_level_name(level));
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    buffer_put(&text, '\n');
    say(STDERR_FILENO, buffer_slice(&text));
    buffer_destroy(&text);
}

void gv_print_bytes(struct gv_voice *voice, struct slice bytes) {
    voice->output_error = voice->output_error ? voice->output_error : say(STDOUT_FILENO, bytes);
}

void gv_print(struct gv_voice *voice, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    gv_print_bytes(voice, buffer_slice(&text));
    buffer_destroy(&text);
}
