#include "suites/draft.h"

#include "base/escape.h"
#include "base/text.h"

const char *draft_quote(struct arena *arena, const char *text) {
    struct buffer out = {0};
    buffer_put(&out, '"');
    for (struct slice rest = slice_of(text); rest.length;) {
        uint32_t character = 0;
        size_t length = text_decode(rest, &character);
        if (!length || character < ' ' || escape_is_unsafe(character)) {
            buffer_format(&out, "\\%03u", (unsigned char)rest.data[0]);
            length = 1;
        } else {
            buffer_add(&out, character == '"' || character == '\\' ? "\\" : "");
            buffer_append(&out, rest.data, length);
        }
        rest = slice_from(rest, length);
    }
    buffer_put(&out, '"');
    return buffer_finish(&out, arena);
}
