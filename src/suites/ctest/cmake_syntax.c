#include "suites/ctest/cmake_syntax.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

enum {
    ELEMENT_COST = 64
};

static char peek(const struct cmake_parser *parser, size_t offset) {
    return (char)(offset < parser->rest.length ? parser->rest.data[offset] : 0);
}

static struct slice advance(struct cmake_parser *parser, size_t count) {
    struct slice passed = {parser->rest.data, count};
    const char *end = passed.data + count;
    for (const char *at = passed.data; (at = memchr(at, '\n', (size_t)(end - at))); at++) {
        parser->line++;
    }
    parser->rest = slice_from(parser->rest, count);
    return passed;
}

/** The length of the "[==[" that comes next, or 0. */
static size_t opening_bracket(const struct cmake_parser *parser) {
    size_t length = 1;
    while (peek(parser, 0) == '[' && peek(parser, length) == '=') {
        length++;
    }
    return peek(parser, 0) == '[' && peek(parser, length) == '[' ? length + 1 : 0;
}

static bool read_bracketed(struct cmake_parser *parser, struct slice *text, struct error *err) {
    size_t width = opening_bracket(parser);
    advance(parser, width + (peek(parser, width) == '\n'));
    for (size_t end = 0; end < parser->rest.length; end++) {
        bool may_close = parser->rest.data[end] == ']';
        size_t equals = 0;
        while (may_close && peek(parser, end + 1 + equals) == '=') {
            equals++;
        }
        if (may_close && equals == width - 2 && peek(parser, end + width - 1) == ']') {
            *text = advance(parser, end);
            advance(parser, width);
            return true;
        }
    }
    return FAIL(err, "a bracket argument or comment is not closed");
}

static bool skip_blanks_and_comments(struct cmake_parser *parser, struct error *err) {
    for (struct slice comment;;) {
        if (text_is_blank(peek(parser, 0))) {
            advance(parser, 1);
        } else if (!slice_take(&parser->rest, "#")) {
            return true;
        } else if (!opening_bracket(parser)) {
            const char *end = memchr(parser->rest.data, '\n', parser->rest.length);
            advance(parser, end ? (size_t)(end - parser->rest.data) : parser->rest.length);
        } else if (!read_bracketed(parser, &comment, err)) {
            return false;
        }
    }
}

static bool read_quoted(struct cmake_parser *parser, struct slice *text, struct error *err) {
    advance(parser, 1);
    for (size_t end = 0; end < parser->rest.length; end += parser->rest.data[end] == '\\' ? 2 : 1) {
        if (parser->rest.data[end] == '"') {
            *text = advance(parser, end);
            advance(parser, 1);
            return true;
        }
    }
    return FAIL(err, "a quoted argument is not closed");
}

static struct slice read_unquoted(struct cmake_parser *parser) {
    size_t end = 0;
    for (; end < parser->rest.length; end++) {
        char byte = parser->rest.data[end];
        if (text_is_blank(byte) || byte == '(' || byte == ')' || byte == '#' || byte == '"') {
            break;
        }
        end += byte == '\\' && end + 1 < parser->rest.length;
    }
    return advance(parser, end);
}

static bool read_argument(struct cmake_parser *parser, struct cmake_argument *argument,
                          struct error *err) {
    if (peek(parser, 0) == '"') {
        argument->quoting = CMAKE_QUOTED;
        return read_quoted(parser, &argument->text, err);
    }
    if (opening_bracket(parser)) {
        argument->quoting = CMAKE_BRACKETED;
        return read_bracketed(parser, &argument->text, err);
    }
    *argument = (struct cmake_argument){CMAKE_UNQUOTED, read_unquoted(parser)};
    return true;
}

static bool read_arguments(struct cmake_parser *parser, struct arena *arena,
                           struct cmake_command *command, struct error *err) {
    for (size_t depth = 1; depth > 0;) {
        struct cmake_argument argument;
        if (!skip_blanks_and_comments(parser, err)) {
            return false;
        }
        if (!parser->rest.length) {
            return FAIL(err, "the file ends before the ) of %s; was it cut short?", command->name);
        }
        if (slice_take(&parser->rest, ")")) {
            depth--;
        } else if (slice_take(&parser->rest, "(")) {
            depth++;
            command->unusual = true;
        } else if (read_argument(parser, &argument, err)) {
            LIST_PUSH(arena, &command->arguments, argument);
            char next = peek(parser, 0);
            command->unusual |= !text_is_blank(next) && next != ')' && next != '#';
        } else {
            return false;
        }
    }
    return true;
}

bool cmake_next_command(struct cmake_parser *parser, struct arena *arena,
                        struct cmake_command *command, struct error *err) {
    bool ok = skip_blanks_and_comments(parser, err);
    *command = (struct cmake_command){.line = parser->line};
    if (!ok || !parser->rest.length) {
        return ok;
    }
    size_t length = text_name_length(parser->rest);
    char *name = arena_copy(arena, advance(parser, length).data, length);
    for (size_t i = 0; i < length; i++) {
        name[i] = (char)tolower((unsigned char)name[i]);
    }
    command->name = name;
    while (slice_take(&parser->rest, " ") || slice_take(&parser->rest, "\t")) {
    }
    if (!length || !slice_take(&parser->rest, "(")) {
        return FAIL(err, "expected a CMake command, such as add_test(...)");
    }
    return read_arguments(parser, arena, command, err);
}

void cmake_split_list(struct arena *arena, const char *list, string_list *elements) {
    char *element = arena_string(arena, list);
    char *end = element;
    int brackets = 0;
    for (const char *at = list;; at++) {
        if (*at && (*at != ';' || brackets != 0)) {
            brackets += (*at == '[') - (*at == ']');
            at += at[0] == '\\' && at[1] == ';';
            *end++ = *at;
            continue;
        }
        *end = '\0';
        if (end > element) {
            LIST_PUSH(arena, elements, element);
        }
        if (!*at) {
            return;
        }
        element = ++end;
    }
}

size_t cmake_list_cost(struct slice text) {
    size_t cost = 0;
    for (size_t i = 0; i < text.length; i++) {
        cost += text.data[i] == ';' ? ELEMENT_COST : 1;
    }
    return cost;
}

bool cmake_is_on(const char *value) {
    return strcmp(value, "1") == 0 || strcasecmp(value, "ON") == 0 || strcasecmp(value, "Y") == 0 ||
           strcasecmp(value, "YES") == 0 || strcasecmp(value, "TRUE") == 0;
}
