#include "engine/slurm/line.h"

#include "base/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const char MARK[] = "@tare ";

/* Bytes are shifted, so that the many zeros of a struct need no escape. */
enum {
    SHIFT = 42,
    ESCAPE = '=',
    ESCAPE_SHIFT = 64,
    RECEIVE_SIZE = 16 * 1024,
};

void line_write(struct buffer *out, struct line line) {
    buffer_format(out, "%s%c %zx %" PRIx64 " ", MARK, line.topic, line.tag,
                  table_hash(line.payload) ^ line.tag);
    char *start = buffer_reserve(out, 2 * line.payload.length + 1);
    char *at = start;
    for (size_t i = 0; i < line.payload.length; i++) {
        char byte = (char)(line.payload.data[i] + SHIFT);
        if (byte == '\0' || byte == '\n' || byte == '\r' || byte == ESCAPE) {
            *at++ = ESCAPE;
            byte = (char)(byte + ESCAPE_SHIFT);
        }
        *at++ = byte;
    }
    *at++ = '\n';
    out->length += (size_t)(at - start);
}

ssize_t line_receive(struct line_reader *reader, int fd) {
    struct buffer *bytes = &reader->bytes;
    if (reader->taken) {
        bytes->length -= reader->taken;
        memmove(bytes->data, bytes->data + reader->taken, bytes->length);
        reader->searched -= reader->taken;
        reader->taken = 0;
    }
    ssize_t count = read(fd, buffer_reserve(bytes, RECEIVE_SIZE), RECEIVE_SIZE);
    bytes->length += count > 0 ? (size_t)count : 0;
    return count;
}

/** Decodes in place. `text` follows the mark, and ends with a NUL at `end`. */
static struct line decode(char *text, const char *end) {
    char *rest = text + (text < end);
    size_t tag = strtoul(rest, &rest, 16);
    uint64_t hash = strtoull(rest, &rest, 16);
    struct line line = {(enum line_topic)text[0], tag, {rest, 0}};
    for (const char *at = rest + 1; at < end; at++) {
        bool is_escaped = *at == ESCAPE && at + 1 < end;
        at += is_escaped;
        rest[line.payload.length++] = (char)(*at - SHIFT - (is_escaped ? ESCAPE_SHIFT : 0));
    }
    line.topic = (table_hash(line.payload) ^ tag) == hash ? line.topic : TOPIC_DAMAGED;
    return line;
}

bool line_take(struct line_reader *reader, struct line *line) {
    struct buffer *bytes = &reader->bytes;
    size_t left = bytes->length - reader->searched;
    char *end = left ? memchr(bytes->data + reader->searched, '\n', left) : NULL;
    reader->searched = end ? (size_t)(end + 1 - bytes->data) : bytes->length;
    if (!end) {
        return false;
    }
    char *start = bytes->data + reader->taken;
    reader->taken = reader->searched;
    end -= end > start && end[-1] == '\r';
    *end = '\0';
    char *mark = memmem(start, (size_t)(end - start), MARK, strlen(MARK));
    *line = mark ? decode(mark + strlen(MARK), end)
                 : (struct line){.topic = TOPIC_FOREIGN, .payload = {start, (size_t)(end - start)}};
    return true;
}

string_list line_strings(struct arena *arena, struct slice payload) {
    string_list strings = {0};
    while (payload.length) {
        size_t length = strnlen(payload.data, payload.length);
        LIST_PUSH(arena, &strings, arena_copy(arena, payload.data, length));
        payload = slice_from(payload, length + (length < payload.length));
    }
    return strings;
}
