#include "base/escape.h"

#include "base/job_log.h"
#include "base/text.h"

enum style {
    KEEP_CONTROLS = 1 << 0,
    OUTPUT = 1 << 1,
    XML = 1 << 2,
};

/** Moves the ASCII at the start of `text` that JSON can have as it is. Most text is all of that. */
static void take_plain_json(struct buffer *out, struct slice *text) {
    size_t length = 0;
    for (; length < text->length; length++) {
        char byte = text->data[length];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '[') {
            break;
        }
    }
    buffer_append(out, text->data, length);
    *text = slice_from(*text, length);
}

void escape_json(struct buffer *out, struct slice text) {
    buffer_put(out, '"');
    for (take_plain_json(out, &text); text.length; take_plain_json(out, &text)) {
        uint32_t character = 0;
        size_t length = text_decode(text, &character);
        if (!length) {
            text_encode(out, 0xfffd);
        } else if (character == '"' || character == '\\') {
            buffer_put(out, '\\');
            buffer_put(out, (char)character);
        } else if (character == '\n') {
            buffer_add(out, "\\n");
        } else if (escape_is_unsafe(character) ||
                   (character == '[' && job_log_would_command(out, '['))) {
            buffer_format(out, "\\u%04x", character);
        } else {
            buffer_append(out, text.data, length);
        }
        text = slice_from(text, length ? length : 1);
    }
    buffer_put(out, '"');
}

bool escape_is_unsafe(uint32_t character) {
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0xfffe ||
           character == 0xffff;
}

/** The length of the "ESC [ ... letter" sequence that starts `text`, or 0. */
static size_t control_sequence_length(struct slice text) {
    if (text.length < 3 || text.data[0] != '\033' || text.data[1] != '[') {
        return 0;
    }
    size_t end = 2;
    while (end < text.length && text.data[end] >= '0' && text.data[end] <= '?') {
        end++;
    }
    return end < text.length && text.data[end] >= '@' && text.data[end] <= '~' ? end + 1 : 0;
}

/** The length of a link's "ESC ] 8 ; ..." with its terminator that starts `text`, or 0. */
static size_t link_length(struct slice text) {
    struct slice rest = text;
    if (!slice_take(&rest, "\033]8;")) {
        return 0;
    }
    while (rest.length && rest.data[0] >= ' ' && rest.data[0] <= '~') {
        rest = slice_from(rest, 1);
    }
    return slice_take(&rest, "\a") || slice_take(&rest, "\033\\") ? text.length - rest.length : 0;
}

/** Handles layout in a program's output. Returns how many bytes that took. */
static size_t take_layout(struct buffer *out, struct slice text) {
    if (text.data[0] == '\r' || text.data[0] == '\n') {
        buffer_put(out, '\n');
        return slice_take(&text, "\r\n") ? 2 : 1;
    }
    if (text.data[0] == '\t') {
        buffer_put(out, '\t');
        return 1;
    }
    if (text.data[0] != '\033') {
        return 0;
    }
    /* `tput sgr0` starts by choosing ASCII. */
    return slice_take(&text, "\033(B") ? 3 : control_sequence_length(text) + link_length(text);
}

static const char *xml_entity(uint32_t character) {
    static const char *const entities[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;"};
    return character < COUNT_OF(entities) ? entities[character] : NULL;
}

static size_t take_character(struct buffer *out, struct slice text, unsigned style) {
    uint32_t character = 0;
    size_t length = text_decode(text, &character);
    const char *entity = style & XML ? xml_entity(character) : NULL;
    if (!length || (escape_is_unsafe(character) && !(style & KEEP_CONTROLS))) {
        buffer_format(out, length > 1 ? "\\u%04x" : "\\x%02x", character);
    } else if (entity) {
        buffer_add(out, entity);
    } else if (style & XML && job_log_would_command(out, text.data[0])) {
        buffer_format(out, "&#%u;", character);
    } else {
        buffer_append(out, text.data, length);
    }
    return length ? length : 1;
}

static void escape(struct buffer *out, struct slice text, unsigned style) {
    while (text.length) {
        size_t taken = style & OUTPUT ? take_layout(out, text) : 0;
        text = slice_from(text, taken ? taken : take_character(out, text, style));
    }
}

void escape_invalid(struct buffer *out, struct slice text) {
    escape(out, text, KEEP_CONTROLS);
}

void escape_line(struct buffer *out, struct slice text) {
    escape(out, text, 0);
}

void escape_output(struct buffer *out, struct slice text) {
    escape(out, text, OUTPUT);
}

void escape_xml_attribute(struct buffer *out, struct slice text) {
    escape(out, text, XML);
}

void escape_xml_content(struct buffer *out, struct slice text) {
    escape(out, text, XML | OUTPUT);
}

/* In a code span nothing is markup, a link or a mention. Only a table's bar is seen even there. */
void escape_markdown_code(struct buffer *out, struct slice text, bool in_table) {
    struct buffer line = {0};
    escape_line(&line, text.length ? text : slice_of(" "));
    job_log_disarm(&line);
    size_t fence = 1;
    for (size_t i = 0, run = 0; i < line.length; i++) {
        run = line.data[i] == '`' ? run + 1 : 0;
        fence = run < fence ? fence : run + 1;
    }
    memset(buffer_reserve(out, fence), '`', fence);
    out->length += fence;
    buffer_add(out, fence > 1 ? " " : "");
    buffer_add_escaped(out, buffer_string(&line), in_table ? "|" : "");
    buffer_add(out, fence > 1 ? " " : "");
    memset(buffer_reserve(out, fence), '`', fence);
    out->length += fence;
    buffer_destroy(&line);
}
