/* A growable run of bytes on the heap, for all code that builds text or reads a file. */
#pragma once

#include "base/arena.h"
#include "base/slice.h"

#include <stdarg.h>
#include <stdint.h>

/** A zeroed buffer is empty and ready for use. */
struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

/** Makes room for `count` more bytes and returns where they go. The caller adds to `length`. */
char *buffer_reserve(struct buffer *buffer, size_t count) __attribute__((returns_nonnull));

void buffer_append(struct buffer *buffer, const void *bytes, size_t count);
void buffer_add(struct buffer *buffer, const char *string);
void buffer_put(struct buffer *buffer, char byte);
void buffer_add_unsigned(struct buffer *buffer, uint64_t number);

/** Appends `text` with a backslash before each byte that is among `special`. */
void buffer_add_escaped(struct buffer *buffer, const char *text, const char *special);

void buffer_format(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/** In a function whose parameters end with `format, ...`: appends what printf() makes of them. */
#define BUFFER_FORMAT_ARGUMENTS(buffer, format)                                                    \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        buffer_vformat(buffer, format, arguments);                                                 \
        va_end(arguments);                                                                         \
    } while (0)

/** The content as a C string, valid until the buffer changes. */
const char *buffer_string(struct buffer *buffer);

struct slice buffer_slice(const struct buffer *buffer);

/** Copies the content into `arena` as a C string, and destroys the buffer. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);

void buffer_destroy(struct buffer *buffer);
