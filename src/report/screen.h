/* Lines for a terminal or a pipe, with colour where wanted and a status line below them. The
 * terminal report and every command that prints for people use it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "model/report_choice.h"
#include "model/result.h"

enum ink {
    INK_PLAIN,
    INK_GOOD,
    INK_BAD,
    INK_WARNING,
    INK_FAINT,
};

struct screen {
    int fd;
    bool is_terminal; /**< And one that can redraw a line. */
    bool has_colour;
    struct buffer pending; /**< Whole lines, to be written at the next flush. */
    struct buffer status;  /**< One line of printable text, or nothing. */
    struct arena scratch;  /**< Emptied by each flush. */
    size_t status_shown;   /**< The columns that the one on the screen may take. */
};

void screen_init(struct screen *screen, int fd, enum colour_choice choice);

/** Appends tare's own text. */
void screen_print(struct screen *screen, enum ink ink, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Text from elsewhere, made safe and kept to one line, until the next flush. NULL gives "". */
const char *screen_safe(struct screen *screen, const char *text);

/** Appends that. */
void screen_quote(struct screen *screen, const char *text);

/** Appends a program's output, made safe, with a bar before each line. */
void screen_quote_output(struct screen *screen, struct slice output);

/** Appends a message, whose lines after the first are a program's output, and ends the line. */
void screen_quote_message(struct screen *screen, const char *text);

/** The terminal's width; 0 if it is none, or does not say. */
size_t screen_columns(const struct screen *screen);

enum ink screen_ink_for(enum status status);

/** The bar of a sparkline for a share from 0 to 1, until the next flush. */
const char *screen_bar(struct screen *screen, double share);

/** Writes what is pending, and then the status line, cut to the terminal's width. */
bool screen_flush(struct screen *screen, struct error *err);

void screen_destroy(struct screen *screen);
