#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>

const char TEXT_NUL_CAUSE[] = "a NUL byte: this is not text; save the file as UTF-8, or as UTF-16 "
                              "with a byte-order mark";

size_t text_decode(struct slice text, uint32_t *character) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    *character = bytes[0];
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > text.length) {
        return 0;
    }
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) {
        return 0;
    }
    *character = value;
    return length;
}

void text_encode(struct buffer *out, uint32_t character) {
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_put(out, (char)(lead[following] | character >> (6 * following)));
    while (following--) {
        buffer_put(out, (char)(0x80 | ((character >> (6 * following)) & 0x3f)));
    }
}

bool text_is_utf8(struct slice text) {
    uint32_t character = 0;
    for (size_t length = 0; text.length; text = slice_from(text, length)) {
        length = text_decode(text, &character);
        if (!length) {
            return false;
        }
    }
    return true;
}

struct slice text_repair(struct arena *arena, struct slice text) {
    if (text_is_utf8(text)) {
        return text;
    }
    struct buffer repaired = {0};
    for (size_t length = 0; text.length; text = slice_from(text, length ? length : 1)) {
        uint32_t character = 0;
        length = text_decode(text, &character);
        text_encode(&repaired, length ? character : 0xfffd);
    }
    size_t length = repaired.length;
    return (struct slice){buffer_finish(&repaired, arena), length};
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

struct slice text_head(struct slice text, size_t most) {
    for (int i = 0; i < 3 && most && most < text.length && continues_character(text.data[most]);
         i++) {
        most--;
    }
    return (struct slice){text.data, most < text.length ? most : text.length};
}

struct slice text_skip_fragment(struct slice text) {
    for (int i = 0; i < 3 && text.length && continues_character(text.data[0]); i++) {
        text = slice_from(text, 1);
    }
    return text;
}

/** The number of the line that the byte after `before` stands in. */
static size_t line_after(struct slice before) {
    size_t number = 1;
    for (struct slice line; text_next_line(&before, &line);) {
        number += line.data + line.length < before.data;
    }
    return number;
}

static bool convert_utf16(struct buffer *text, const char *name, struct error *err) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return FAIL_ERRNO(err, "%s is UTF-16, which this system's iconv cannot convert", name);
    }
    struct buffer utf8 = {0};
    char *from = text->data;
    size_t room = text->length / 2 * 3;
    char *to = buffer_reserve(&utf8, room);
    bool ok = iconv(converter, &from, &text->length, &to, &room) != (size_t)-1;
    const char *cause = errno == EINVAL ? "ends within a character" : "has half a character here";
    iconv_close(converter);
    utf8.length = (size_t)(to - utf8.data);
    buffer_destroy(text);
    *text = utf8;
    return ok || FAIL(err, "%s:%zu: the file is marked as UTF-16, but %s; save it as UTF-8", name,
                      line_after(buffer_slice(text)), cause);
}

bool text_from_bytes(struct buffer *text, const char *name, struct error *err) {
    struct slice rest = buffer_slice(text);
    if (slice_take(&rest, "\xff\xfe") || slice_take(&rest, "\xfe\xff")) {
        return convert_utf16(text, name, err);
    }
    if (slice_take(&rest, "\xef\xbb\xbf")) {
        memmove(text->data, rest.data, rest.length);
        text->length = rest.length;
    }
    return true;
}

bool text_refuse_nul(struct slice text, const char *name, struct error *err) {
    const char *nul = text.length ? memchr(text.data, '\0', text.length) : NULL;
    return !nul ||
           FAIL(err, "%s:%zu: %s", name,
                line_after((struct slice){text.data, (size_t)(nul - text.data)}), TEXT_NUL_CAUSE);
}

bool text_next_line(struct slice *rest, struct slice *line) {
    if (!rest->length) {
        return false;
    }
    size_t length = 0;
    while (length < rest->length && rest->data[length] != '\n' && rest->data[length] != '\r') {
        length++;
    }
    *line = (struct slice){rest->data, length};
    *rest = slice_from(*rest, length);
    slice_take(rest, "\r");
    slice_take(rest, "\n");
    return true;
}

const char *text_lookalike_hint(struct slice text) {
    static const struct {
        uint32_t first;
        uint32_t last;
        const char *hint;
    } kinds[] = {
        {0xa0, 0xa0, "; it has a no-break space, so retype its spaces"},
        {0x202f, 0x202f, "; it has a no-break space, so retype its spaces"},
        {0x200b, 0x200f, "; it has an invisible character, so retype it"},
        {0xfeff, 0xfeff, "; it has an invisible character, so retype it"},
        {0x2010, 0x2015, "; it has a typographic dash, so retype its hyphens"},
        {0x2018, 0x201f, "; it has a curly quote, so retype its quotes"},
    };
    for (size_t length = 0; text.length; text = slice_from(text, length ? length : 1)) {
        uint32_t character = 0;
        length = text_decode(text, &character);
        for (size_t i = 0; length > 1 && i < COUNT_OF(kinds); i++) {
            if (character >= kinds[i].first && character <= kinds[i].last) {
                return kinds[i].hint;
            }
        }
    }
    return "";
}

bool text_is_blank(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct slice text_trim(struct slice text) {
    while (text.length && text_is_blank(text.data[0])) {
        text = slice_from(text, 1);
    }
    while (text.length && text_is_blank(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_starts_with_any(const char *text, string_list prefixes) {
    bool found = false;
    for (size_t i = 0; !found && i < prefixes.count; i++) {
        found = text_starts_with(text, prefixes.items[i]);
    }
    return found;
}

bool text_has_any(struct slice text, string_list parts) {
    bool found = false;
    for (size_t i = 0; !found && text.length && i < parts.count; i++) {
        found = memmem(text.data, text.length, parts.items[i], strlen(parts.items[i])) != NULL;
    }
    return found;
}

const char *text_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : NULL;
}

size_t text_name_length(struct slice text) {
    size_t length = 0;
    while (length < text.length &&
           (isalnum((unsigned char)text.data[length]) || text.data[length] == '_')) {
        length++;
    }
    return length;
}
