/* An error is text that gives the place, the cause and the way out. Every layer returns one to its
 * caller, and cli/ prints it. */
#pragma once

#include <stdbool.h>

struct error {
    char message[2048];
};

/** For a caller that has no use for the message. */
#define ERROR_IGNORED (&(struct error){""})

/** Sets the message. One that is too long is cut and ends in "...". */
void error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Sets the message, followed by ": " and the text of errno. */
void error_set_errno(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Puts a place, followed by ": ", in front of the message. */
void error_set_place(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same as expressions that are false, for `return FAIL(err, ...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)
#define FAIL_AT(...) (error_set_place(__VA_ARGS__), false)
