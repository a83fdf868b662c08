#include "report/cdash/columns.h"

#include "base/escape.h"
#include "base/text.h"

#include <md5.h>

enum {
    DIGEST_LENGTH = 8
};

static size_t escaped_length(struct slice text) {
    struct buffer escaped = {0};
    escape_line(&escaped, text);
    size_t length = escaped.length;
    buffer_destroy(&escaped);
    return length;
}

const char *column_fit(struct arena *arena, const char *text, size_t width) {
    if (!text || escaped_length(slice_of(text)) <= width) {
        return text;
    }
    size_t room = width - strlen("...") - DIGEST_LENGTH;
    struct slice start = text_head(slice_of(text), room);
    while (escaped_length(start) > room) {
        start = text_head(start, start.length - 1);
    }
    char digest[MD5_DIGEST_STRING_LENGTH];
    MD5Data((const uint8_t *)text, strlen(text), digest);
    return arena_format(arena, "%.*s...%.*s", (int)start.length, start.data, DIGEST_LENGTH, digest);
}
