#include "report/screen.h"

#include "base/escape.h"
#include "base/job_log.h"
#include "base/text.h"
#include "os/file.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    /* The terminal writes "^C" after the status line, and that is erased with it. */
    ECHO_COLUMNS = 2,
    LOWEST_BAR = 0x2581,
    BARS = 8,
};

void screen_init(struct screen *screen, int fd, enum colour_choice choice) {
    const char *kind = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");
    *screen = (struct screen){.fd = fd};
    screen->is_terminal = isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
    screen->has_colour = choice == COLOUR_ALWAYS || (choice == COLOUR_AUTO && screen->is_terminal &&
                                                     !(no_colour && no_colour[0]));
}

void screen_print(struct screen *screen, enum ink ink, const char *format, ...) {
    static const char *const codes[] = {
        [INK_PLAIN] = "",           [INK_GOOD] = "\033[32m", [INK_BAD] = "\033[1;31m",
        [INK_WARNING] = "\033[33m", [INK_FAINT] = "\033[2m",
    };
    bool coloured = screen->has_colour && ink != INK_PLAIN;
    buffer_add(&screen->pending, coloured ? codes[ink] : "");
    BUFFER_FORMAT_ARGUMENTS(&screen->pending, format);
    buffer_add(&screen->pending, coloured ? "\033[0m" : "");
}

const char *screen_safe(struct screen *screen, const char *text) {
    struct buffer safe = {0};
    escape_line(&safe, slice_of(text ? text : ""));
    return buffer_finish(&safe, &screen->scratch);
}

const char *screen_bar(struct screen *screen, double share) {
    struct buffer bar = {0};
    text_encode(&bar, LOWEST_BAR + (uint32_t)(share * (BARS - 0.5)));
    return buffer_finish(&bar, &screen->scratch);
}

void screen_quote(struct screen *screen, const char *text) {
    escape_line(&screen->pending, slice_of(text));
}

void screen_quote_output(struct screen *screen, struct slice output) {
    for (struct slice line; text_next_line(&output, &line);) {
        screen_print(screen, INK_FAINT, line.length ? "    | " : "    |");
        escape_output(&screen->pending, line);
        buffer_put(&screen->pending, '\n');
    }
}

void screen_quote_message(struct screen *screen, const char *text) {
    struct slice first = {text, strcspn(text, "\n")};
    escape_line(&screen->pending, first);
    buffer_put(&screen->pending, '\n');
    screen_quote_output(screen, slice_of(text + first.length + (text[first.length] != '\0')));
}

enum ink screen_ink_for(enum status status) {
    if (status == STATUS_PASS || status == STATUS_XFAIL) {
        return INK_GOOD;
    }
    return status_fails(status) ? INK_BAD : INK_WARNING;
}

size_t screen_columns(const struct screen *screen) {
    struct winsize size;
    return ioctl(screen->fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/** Appends as much of the status line as is sure to fit, and returns its width at most. */
static size_t add_status(const struct screen *screen, struct buffer *out) {
    size_t columns = screen_columns(screen);
    columns = columns ? columns : 80;
    size_t used = 0;
    for (struct slice rest = buffer_slice(&screen->status); rest.length;) {
        uint32_t character = 0;
        size_t length = text_decode(rest, &character);
        size_t width = character < 0x1100 ? 1 : 2;
        if (!length || used + width + ECHO_COLUMNS >= columns) {
            break;
        }
        buffer_append(out, rest.data, length);
        used += width;
        rest = slice_from(rest, length);
    }
    return used;
}

bool screen_flush(struct screen *screen, struct error *err) {
    struct buffer out = {0};
    if (screen->status_shown) {
        buffer_format(&out, "\r%*s\r", (int)(screen->status_shown + ECHO_COLUMNS), "");
    }
    job_log_disarm(&screen->pending);
    job_log_disarm(&screen->status);
    buffer_append(&out, screen->pending.data, screen->pending.length);
    screen->pending.length = 0;
    arena_reset(&screen->scratch);
    screen->status_shown = screen->status.length ? add_status(screen, &out) : 0;
    bool ok = file_write_all(screen->fd, buffer_slice(&out)) ||
              FAIL_ERRNO(err, "cannot write to standard %s",
                         screen->fd == STDOUT_FILENO ? "output" : "error");
    buffer_destroy(&out);
    return ok;
}

void screen_destroy(struct screen *screen) {
    buffer_destroy(&screen->pending);
    buffer_destroy(&screen->status);
    arena_destroy(&screen->scratch);
}
