#include "measure/usage/printed.h"

#include "base/text.h"

#include <stdlib.h>

struct element {
    const char *name;
    enum printed_kind kind;
};

static const struct element elements[] = {
    {"CTestMeasurementFile", PRINTED_FILE},
    {"DartMeasurementFile", PRINTED_FILE},
    {"CTestMeasurement", PRINTED_MEASUREMENT},
    {"DartMeasurement", PRINTED_MEASUREMENT},
    {"CTestLabel", PRINTED_LABEL},
};

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static void skip_spaces(struct slice *text) {
    while (text->length && is_space(text->data[0])) {
        *text = slice_from(*text, 1);
    }
}

/** Moves past the name of an element, if `text` starts with a whole one. */
static const struct element *take_element(struct slice *text) {
    if (!text->length || (text->data[0] != 'C' && text->data[0] != 'D')) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        struct slice after = *text;
        if (slice_take(&after, elements[i].name) && after.length &&
            (after.data[0] == '>' || is_space(after.data[0]))) {
            *text = after;
            return &elements[i];
        }
    }
    return NULL;
}

static bool take_attribute(struct slice *text, struct printed_tag *tag) {
    const char *equals = memchr(text->data, '=', text->length);
    if (!equals) {
        return false;
    }
    struct slice key = text_trim((struct slice){text->data, (size_t)(equals - text->data)});
    *text = slice_from(*text, (size_t)(equals + 1 - text->data));
    skip_spaces(text);
    bool is_quoted = text->length && (text->data[0] == '"' || text->data[0] == '\'');
    const char *end = is_quoted ? memchr(text->data + 1, text->data[0], text->length - 1) : NULL;
    if (!end) {
        return false;
    }
    struct slice value = {text->data + 1, (size_t)(end - text->data - 1)};
    if (key.length == strlen("name")) {
        tag->name = memcmp(key.data, "name", key.length) == 0 ? value : tag->name;
        tag->type = memcmp(key.data, "type", key.length) == 0 ? value : tag->type;
    }
    *text = slice_from(*text, value.length + 2);
    return true;
}

/** `inside` is what lies between the element's name and its closing tag. */
static bool read_inside(struct slice inside, struct printed_tag *tag) {
    for (skip_spaces(&inside); !slice_take(&inside, ">"); skip_spaces(&inside)) {
        if (!take_attribute(&inside, tag)) {
            return false;
        }
    }
    tag->content = inside;
    return tag->kind != PRINTED_MEASUREMENT || tag->name.length;
}

/* Only the latest opening tag is remembered, so those that are never closed cost nothing. */
bool printed_next(struct slice *rest, struct printed_tag *tag) {
    const struct element *open = NULL;
    const char *start = NULL;
    const char *inside = NULL;
    struct slice text = *rest;
    for (const char *angle; text.length && (angle = memchr(text.data, '<', text.length));) {
        text = slice_from(text, (size_t)(angle + 1 - text.data));
        bool closes = slice_take(&text, "/");
        const struct element *element = take_element(&text);
        if (element && !closes) {
            open = element;
            start = angle;
            inside = text.data;
        } else if (element && element == open && slice_take(&text, ">")) {
            *tag = (struct printed_tag){.kind = open->kind,
                                        .whole = {start, (size_t)(text.data - start)}};
            if (tag->whole.length <= PRINTED_LONGEST_TAG &&
                read_inside((struct slice){inside, (size_t)(angle - inside)}, tag)) {
                *rest = text;
                return true;
            }
            open = NULL;
        }
    }
    return false;
}

static bool take_numbered_reference(struct slice *text, struct buffer *out) {
    struct slice digits = *text;
    int base = slice_take(&digits, "&#x") ? 16 : slice_take(&digits, "&#") ? 10 : 0;
    char copy[10] = {0};
    if (!base) {
        return false;
    }
    memcpy(copy, digits.data, digits.length < sizeof copy ? digits.length : sizeof copy - 1);
    char *end = NULL;
    long character = strtol(copy, &end, base);
    if (*end != ';' || character <= 0 || character > 0x10ffff) {
        return false;
    }
    text_encode(out, (uint32_t)character);
    *text = slice_from(digits, (size_t)(end + 1 - copy));
    return true;
}

static bool take_reference(struct slice *text, struct buffer *out) {
    static const char *const names[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (slice_take(text, names[i])) {
            buffer_put(out, "<>&\"'"[i]);
            return true;
        }
    }
    return take_numbered_reference(text, out);
}

const char *printed_text(struct arena *arena, struct slice written) {
    struct buffer out = {0};
    bool is_literal = false;
    while (written.length) {
        if (slice_take(&written, is_literal ? "]]>" : "<![CDATA[")) {
            is_literal = !is_literal;
        } else if (is_literal || !take_reference(&written, &out)) {
            buffer_put(&out, (char)(written.data[0] ? written.data[0] : ' '));
            written = slice_from(written, 1);
        }
    }
    return text_repair(arena, slice_of(buffer_finish(&out, arena))).data;
}
