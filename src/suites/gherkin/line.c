#include "suites/gherkin/line.h"

#include "base/text.h"

#include <ctype.h>

static bool is_wide_blank(uint32_t character) {
    return character == 0x85 || character == 0xa0 || (character >= 0x2000 && character <= 0x200a) ||
           character == 0x202f || character == 0x3000 || character == 0xfeff;
}

/** The length of the blank character that starts `text`, or 0. */
static size_t blank_length(struct slice text) {
    if (!text.length || (unsigned char)text.data[0] < 0x80) {
        return text.length && text_is_blank(text.data[0]);
    }
    uint32_t character = 0;
    size_t length = text_decode(text, &character);
    return is_wide_blank(character) ? length : 0;
}

static size_t trailing_blank_length(struct slice text) {
    for (size_t length = 1; length <= 3 && length <= text.length; length++) {
        if (blank_length(slice_from(text, text.length - length)) == length) {
            return length;
        }
    }
    return 0;
}

struct slice line_dedent(struct slice line, size_t indent) {
    for (size_t length; indent && (length = blank_length(line)); indent--) {
        line = slice_from(line, length);
    }
    return line;
}

static struct slice skip_blanks(struct slice text) {
    return line_dedent(text, SIZE_MAX);
}

static struct slice trim_end(struct slice text) {
    for (size_t length; (length = trailing_blank_length(text));) {
        text.length -= length;
    }
    return text;
}

struct slice line_trim(struct slice line) {
    return trim_end(skip_blanks(line));
}

size_t line_indent(struct slice line) {
    size_t count = 0;
    for (size_t length; (length = blank_length(line)); count++) {
        line = slice_from(line, length);
    }
    return count;
}

static bool take_loosely(struct slice *text, const char *word) {
    struct slice rest = *text;
    for (; *word; word++) {
        if (*word == ' ' && blank_length(rest)) {
            rest = skip_blanks(rest);
        } else if (rest.length &&
                   tolower((unsigned char)*rest.data) == tolower((unsigned char)*word)) {
            rest = slice_from(rest, 1);
        } else {
            return false;
        }
    }
    *text = rest;
    return true;
}

bool line_keyword(struct slice line, const struct dialect *dialect, enum keyword kind, bool loosely,
                  struct line_parts *parts) {
    size_t longest = 0;
    for (size_t i = 0; i < dialect->words[kind].count; i++) {
        const char *word = dialect->words[kind].items[i];
        struct slice rest = line;
        if (!(loosely ? take_loosely(&rest, word) : slice_take(&rest, word))) {
            continue;
        }
        size_t length = line.length - rest.length;
        rest = loosely ? skip_blanks(rest) : rest;
        if (length > longest && (kind == KEYWORD_STEP || slice_take(&rest, ":"))) {
            longest = length;
            *parts = (struct line_parts){{line.data, length}, skip_blanks(rest)};
        }
    }
    return longest > 0;
}

bool line_language(struct slice line, struct slice *code) {
    static const char *const pieces[] = {"#", "language", ":"};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        if (!take_loosely(&line, pieces[i])) {
            return false;
        }
        line = skip_blanks(line);
    }
    for (size_t i = 0; i < line.length; i++) {
        if (!isalpha((unsigned char)line.data[i]) && line.data[i] != '-' && line.data[i] != '_') {
            return false;
        }
    }
    *code = line;
    return line.length > 0;
}

/* Trimming comes first, so that a \n at either end stays. */
static const char *read_cell(struct arena *arena, struct slice raw) {
    raw = line_trim(raw);
    char *cell = arena_alloc(arena, raw.length + 1);
    char *end = cell;
    for (size_t i = 0; i < raw.length; i++) {
        bool escaped = raw.data[i] == '\\' && i + 1 < raw.length && strchr("n|\\", raw.data[i + 1]);
        i += escaped;
        *end++ = (char)(escaped && raw.data[i] == 'n' ? '\n' : raw.data[i]);
    }
    return cell;
}

string_list line_cells(struct arena *arena, struct slice line, bool *is_closed) {
    string_list cells = {0};
    size_t start = 1;
    for (size_t i = 1; i < line.length; i += line.data[i] == '\\' ? 2 : 1) {
        if (line.data[i] == '|') {
            LIST_PUSH(arena, &cells,
                      read_cell(arena, (struct slice){line.data + start, i - start}));
            start = i + 1;
        }
    }
    *is_closed = start == line.length;
    return cells;
}

bool line_tags(struct arena *arena, struct slice line, string_list *tags) {
    string_list found = {0};
    while (line.length && line.data[0] == '@') {
        size_t length = 1;
        while (length < line.length && line.data[length] != '@' &&
               !blank_length(slice_from(line, length))) {
            length++;
        }
        if (length > 1) {
            LIST_PUSH(arena, &found, arena_copy(arena, line.data, length));
        }
        line = skip_blanks(slice_from(line, length));
    }
    if (line.length && line.data[0] != '#') {
        return false;
    }
    strings_extend(arena, tags, found);
    return true;
}

const char *line_take_fence(struct slice *line) {
    return slice_take(line, "\"\"\"") ? "\"\"\"" : slice_take(line, "```") ? "```" : NULL;
}
