#include "base/buffer.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

char *buffer_reserve(struct buffer *buffer, size_t count) {
    size_t needed = buffer->length + count + 1;
    if (!buffer->data || needed > buffer->capacity) {
        size_t doubled = buffer->capacity < 64 ? 128 : 2 * buffer->capacity;
        buffer->capacity = needed > doubled ? needed : doubled;
        buffer->data = memory_resize(buffer->data, buffer->capacity);
    }
    return buffer->data + buffer->length;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t count) {
    if (count) {
        memcpy(buffer_reserve(buffer, count), bytes, count);
        buffer->length += count;
    }
}

void buffer_add(struct buffer *buffer, const char *string) {
    buffer_append(buffer, string, strlen(string));
}

void buffer_put(struct buffer *buffer, char byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_append(buffer, digits + first, sizeof digits - first);
}

void buffer_add_escaped(struct buffer *buffer, const char *text, const char *special) {
    for (; *text; text++) {
        buffer_add(buffer, strchr(special, *text) ? "\\" : "");
        buffer_put(buffer, *text);
    }
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
    BUFFER_FORMAT_ARGUMENTS(buffer, format);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = buffer_reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->length;
    int printed = vsnprintf(end, room, format, arguments);
    size_t length = printed < 0 ? 0 : (size_t)printed;
    if (length >= room) {
        vsnprintf(buffer_reserve(buffer, length), length + 1, format, again);
    }
    buffer->length += length;
    va_end(again);
}

const char *buffer_string(struct buffer *buffer) {
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

struct slice buffer_slice(const struct buffer *buffer) {
    return (struct slice){buffer->data ? buffer->data : "", buffer->length};
}

char *buffer_finish(struct buffer *buffer, struct arena *arena) {
    char *copy = arena_copy(arena, buffer->data, buffer->length);
    buffer_destroy(buffer);
    return copy;
}

void buffer_destroy(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
