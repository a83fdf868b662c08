/* Where ctest's lines go: to standard output or standard error unless -Q is given, and to the file
 * of -O. The reports in this folder and drivers/ctest/ print through it. */
#pragma once

#include "model/ctest_options.h"
#include "report/screen.h"

struct ctest_console {
    struct screen out;
    const char *log_file;
    int log_fd; /**< -1 if there is no such file. */
    struct buffer for_log;
    bool is_quiet;
    bool has_failed; /**< Something could not be written, and `trouble` says what. */
    struct error trouble;
};

/** `fd` takes the place of standard output. Close the console either way. */
bool ctest_console_open(struct ctest_console *console, const struct ctest_display *display, int fd,
                        enum colour_choice colour, struct error *err);

/** Adds text, which may be a test's: it is made safe for a terminal. It waits for the next flush.
 */
void ctest_console_add(struct ctest_console *console, enum ink ink, struct slice text);

void ctest_console_print(struct ctest_console *console, enum ink ink, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Flushes, and writes a line to standard error. */
void ctest_console_complain(struct ctest_console *console, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Call it after whole lines. Fails if anything could not be written since the console was opened.
 */
bool ctest_console_flush(struct ctest_console *console, struct error *err);

void ctest_console_close(struct ctest_console *console);
