#include "measure/gpu/csv.h"

#include "base/text.h"

static bool ends_cell(struct slice rest, char delimiter) {
    return !rest.length || rest.data[0] == delimiter || rest.data[0] == '\n' ||
           rest.data[0] == '\r';
}

/** Moves past the closing quote. False if there is none. */
static bool take_quoted(struct slice *rest, struct buffer *out) {
    for (;;) {
        const char *quote = rest->length ? memchr(rest->data, '"', rest->length) : NULL;
        size_t length = quote ? (size_t)(quote - rest->data) : rest->length;
        buffer_append(out, rest->data, length);
        *rest = slice_from(*rest, length);
        if (!slice_take(rest, "\"\"")) {
            return slice_take(rest, "\"");
        }
        buffer_put(out, '"');
    }
}

static struct slice take_plain(struct slice *rest, char delimiter) {
    struct slice cell = {rest->data, 0};
    for (; !ends_cell(*rest, delimiter); cell.length++) {
        *rest = slice_from(*rest, 1);
    }
    return text_trim(cell);
}

/** Turns no-break spaces, from `start` on, into plain ones. */
static void replace_hard_spaces(struct buffer *text, size_t start) {
    size_t kept = start;
    for (size_t i = start; i < text->length; i++) {
        bool is_hard =
            text->data[i] == '\xc2' && i + 1 < text->length && text->data[i + 1] == '\xa0';
        text->data[kept++] = (char)(is_hard ? ' ' : text->data[i]);
        i += is_hard;
    }
    text->length = kept;
}

static void take_cell(struct csv_row *row, struct slice *rest, char delimiter) {
    size_t start = row->text.length;
    while (slice_take(rest, " ")) {
    }
    bool is_quoted = slice_take(rest, "\"");
    row->is_broken |= is_quoted && !take_quoted(rest, &row->text);
    struct slice plain = take_plain(rest, delimiter);
    row->is_broken |= is_quoted && plain.length;
    buffer_append(&row->text, plain.data, plain.length);
    replace_hard_spaces(&row->text, start);
    buffer_put(&row->text, '\0');

    struct slice cell =
        text_trim((struct slice){row->text.data + start, row->text.length - start - 1});
    row->is_broken |= memchr(cell.data, '\0', cell.length) != NULL;
    size_t offset = (size_t)(cell.data - row->text.data);
    row->text.data[offset + cell.length] = '\0';
    buffer_append(&row->offsets, &offset, sizeof offset);
    row->count++;
    row->filled = cell.length ? row->count : row->filled;
}

static size_t split_once(struct csv_row *row, struct slice text, char delimiter) {
    row->count = row->filled = row->text.length = row->offsets.length = 0;
    row->is_broken = false;
    struct slice rest = text;
    do {
        take_cell(row, &rest, delimiter);
    } while (slice_take(&rest, (char[]){delimiter, '\0'}));
    return text.length - rest.length;
}

size_t csv_split(struct csv_row *row, struct slice text, char delimiter) {
    size_t length = split_once(row, text, delimiter);
    if (row->count == 1 && !row->is_broken && strchr(csv_cell(row, 0), delimiter)) {
        struct buffer inner = {0};
        buffer_add(&inner, csv_cell(row, 0));
        row->is_broken =
            split_once(row, buffer_slice(&inner), delimiter) < inner.length || row->is_broken;
        buffer_destroy(&inner);
    }
    return length;
}

const char *csv_cell(const struct csv_row *row, size_t index) {
    size_t offset = 0;
    if (index >= row->count) {
        return "";
    }
    memcpy(&offset, row->offsets.data + index * sizeof offset, sizeof offset);
    return row->text.data + offset;
}

static long count_open_brackets(const char *text) {
    long open = 0;
    for (; *text; text++) {
        open += (*text == '(' || *text == '<') - (*text == ')' || *text == '>');
    }
    return open;
}

static bool is_split_name(const struct csv_row *row, size_t index, size_t extra) {
    long open = 0;
    for (size_t i = 0; i <= extra; i++) {
        open += count_open_brackets(csv_cell(row, index + i));
        if ((open > 0) != (i < extra)) {
            return false;
        }
    }
    return true;
}

void csv_rejoin_name(struct csv_row *row, size_t index, size_t extra) {
    if (index + extra >= row->filled || !is_split_name(row, index, extra)) {
        return;
    }
    struct buffer name = {0};
    for (size_t i = 0; i <= extra; i++) {
        buffer_format(&name, "%s%s", i ? ", " : "", csv_cell(row, index + i));
    }
    size_t size = sizeof row->text.length;
    char *slot = row->offsets.data + index * size;
    memmove(slot, slot + extra * size, (row->count - index - extra) * size);
    memcpy(slot, &row->text.length, size);
    buffer_append(&row->text, buffer_string(&name), name.length + 1);
    buffer_destroy(&name);
    row->offsets.length -= extra * size;
    row->count -= extra;
    row->filled -= extra;
}

void csv_destroy(struct csv_row *row) {
    buffer_destroy(&row->text);
    buffer_destroy(&row->offsets);
}
