#include "suites/header/header.h"

#include "base/number.h"
#include "base/path.h"
#include "base/signal_name.h"
#include "base/suggest.h"
#include "base/text.h"
#include "os/file.h"

#include <ctype.h>
#include <strings.h>

enum {
    FIRST_LINES = 256,
    USUAL_HEADER = 4096,
    LONGEST_HEADER = 1 << 20,
};

struct parser {
    struct arena *arena;
    const char *folder;
    struct slice rest;
    size_t line;
    const char *mark;
    size_t indent; /**< Blanks between the mark and the word on the first line. */
    string_list code_names;
    struct header *out;
    struct error *err;
};

string_list header_code_names(void) {
    static const char *names[] = {
        "SUCCESS",
        "COMMAND_LINE_ERROR",
        "CLANG_ERROR",
        "OPT_ERROR",
        "BUGLE_ERROR",
        "GPUVERIFYVCGEN_ERROR",
        "NOT_ALL_VERIFIED",
        "TIMEOUT",
        "CTRL_C",
        "CONFIGURATION_ERROR",
        "JSON_ERROR",
        "BOOGIE_INTERNAL_ERROR",
        "BOOGIE_OTHER_ERROR",
    };
    return (string_list){names, COUNT_OF(names)};
}

static bool next_line(struct parser *parser, struct slice *line) {
    parser->line++;
    *line = slice_of("");
    return text_next_line(&parser->rest, line);
}

static bool check_no_nul(const struct parser *parser, struct slice line) {
    return !memchr(line.data, '\0', line.length) || FAIL(parser->err, "%s", TEXT_NUL_CAUSE);
}

static bool take_word(struct slice *text, const char *word) {
    size_t length = text_name_length(*text);
    bool ends =
        length == text->length || text_is_blank(text->data[length]) || text->data[length] == ':';
    if (!ends || length != strlen(word) || strncasecmp(text->data, word, length) != 0) {
        return false;
    }
    *text = text_trim(slice_from(*text, length));
    return true;
}

static struct slice take_until_blank(struct slice *text) {
    struct slice word = {text->data, 0};
    while (word.length < text->length && !text_is_blank(text->data[word.length])) {
        word.length++;
    }
    *text = text_trim(slice_from(*text, word.length));
    return word;
}

static bool parse_named_code(struct parser *parser, const char *name) {
    string_list names = parser->code_names;
    struct suggestion suggestion = {.typed = name};
    const char *example = "";
    for (size_t code = 1; code < names.count; code++) {
        if (strcasecmp(name, names.items[code]) == 0) {
            parser->out->expect.exit_code = (int)code;
            parser->out->names_code = true;
            return true;
        }
        suggest_offer(&suggestion, names.items[code]);
        example = names.items[code][0] ? names.items[code] : example;
    }
    parser->out->expect.signal = signal_name_parse(name);
    return parser->out->expect.signal ||
           FAIL(parser->err, "unknown failure code \"%.80s\"%s", name,
                suggest_hint(
                    parser->arena, &suggestion,
                    arena_format(parser->arena,
                                 "; give a number, a signal such as SIGABRT, or a name such as %s",
                                 example)));
}

static bool parse_code(struct parser *parser, struct slice text) {
    struct slice word = take_until_blank(&text);
    const char *digits = arena_copy(parser->arena, word.data, word.length);
    if (isalpha((unsigned char)digits[0])) {
        return parse_named_code(parser, digits);
    }
    uint64_t code = 0;
    if (!number_parse_whole(digits, 255, &code) || code == 0) {
        return FAIL(parser->err, "\"%.80s\" is not a failure code: a number must be from 1 to 255",
                    digits);
    }
    parser->out->expect.exit_code = (int)code;
    return true;
}

/** Sets `whole` to the first line but a "#!" one, and returns what follows its comment mark. */
static struct slice take_mark(struct parser *parser, struct slice *whole) {
    static const char *const marks[] = {"//", "#", ";", "--", "!"};
    next_line(parser, whole);
    if (slice_take(whole, "#!")) {
        next_line(parser, whole);
    }
    struct slice line = *whole;
    for (size_t i = 0; i < COUNT_OF(marks) && !parser->mark; i++) {
        parser->mark = slice_take(&line, marks[i]) ? marks[i] : NULL;
    }
    return line;
}

static bool parse_outcome(struct parser *parser) {
    struct slice whole;
    struct slice line = take_mark(parser, &whole);
    struct slice words = text_trim(line);
    parser->indent = (size_t)(words.data - line.data);
    if (parser->mark && take_word(&words, "pass")) {
        return true;
    }
    if (parser->mark && take_word(&words, "xfail") && slice_take(&words, ":") && words.length) {
        return parse_code(parser, text_trim(words));
    }
    const char *mark = parser->mark ? parser->mark : "//";
    return check_no_nul(parser, whole) &&
           FAIL(parser->err,
                "a test must start with \"%spass\" or \"%sxfail:CODE\", not \"%.*s\"%s", mark, mark,
                whole.length < 60 ? (int)whole.length : 60, whole.data, text_lookalike_hint(whole));
}

static bool add_argument(struct parser *parser, struct slice word) {
    struct buffer argument = {0};
    bool ok = true;
    while (ok && word.length) {
        struct slice after = word;
        if (slice_take(&after, "$$")) {
            buffer_put(&argument, '$');
        } else if (slice_take(&after, "${KERNEL_DIR}") ||
                   (slice_take(&after, "$KERNEL_DIR") && !text_name_length(after))) {
            buffer_add(&argument, parser->folder);
        } else if (word.data[0] == '$') {
            ok = FAIL(parser->err,
                      "unknown variable in \"%.*s\"; there is only ${KERNEL_DIR}, and $$ for $",
                      word.length < 80 ? (int)word.length : 80, word.data);
        } else {
            buffer_put(&argument, word.data[0]);
            after = slice_from(word, 1);
        }
        word = after;
    }
    LIST_PUSH(parser->arena, &parser->out->arguments, buffer_finish(&argument, parser->arena));
    return ok;
}

static bool parse_arguments(struct parser *parser) {
    struct slice line;
    if (!next_line(parser, &line) || !slice_take(&line, parser->mark)) {
        return FAIL(parser->err,
                    "this line must start with \"%s\", followed by the tool's arguments, if any",
                    parser->mark);
    }
    bool ok = check_no_nul(parser, line);
    for (line = text_trim(line); ok && line.length;) {
        ok = add_argument(parser, take_until_blank(&line));
    }
    return ok;
}

static bool parse_patterns(struct parser *parser) {
    struct slice line;
    while (next_line(parser, &line) && slice_take(&line, parser->mark)) {
        for (size_t i = 0; i < parser->indent && line.length && text_is_blank(line.data[0]); i++) {
            line = slice_from(line, 1);
        }
        if (!line.length) {
            return true;
        }
        const char *source = arena_copy(parser->arena, line.data, line.length);
        if (!check_no_nul(parser, line) || !regex_check(source, REGEX_PYTHON, parser->err)) {
            return false;
        }
        LIST_PUSH(
            parser->arena, &parser->out->expect.patterns,
            (struct pattern){.source = source, .dialect = REGEX_PYTHON, .role = PATTERN_REQUIRED});
    }
    line = text_trim(line);
    parser->out->indented_line = slice_take(&line, parser->mark) && line.length ? parser->line : 0;
    return true;
}

bool header_read(struct arena *arena, const char *path, const char *shown, string_list code_names,
                 struct header *out, struct error *err) {
    /* The file may be large, so the whole limit is read only if the header runs past the usual. */
    for (size_t limit = USUAL_HEADER;; limit = LONGEST_HEADER) {
        struct buffer text = {0};
        if (!file_read_start(path, limit, &text, err)) {
            buffer_destroy(&text);
            return false;
        }
        bool has_more = text.length == limit;
        struct error damage; /* Of no matter if it lies past the header. */
        bool is_sound = text_from_bytes(&text, shown, &damage);
        *out = (struct header){0};
        struct parser parser = {.arena = arena,
                                .folder = path_folder(arena, path),
                                .code_names = code_names,
                                .out = out,
                                .err = err};
        parser.rest = buffer_slice(&text);
        bool ok = parse_outcome(&parser) && parse_arguments(&parser) && parse_patterns(&parser);
        bool cut_short = (has_more || !is_sound) && !parser.rest.length;
        buffer_destroy(&text);
        if (!cut_short) {
            return ok || FAIL_AT(err, "%s:%zu", shown, parser.line);
        }
        if (!is_sound && (!has_more || limit == LONGEST_HEADER)) {
            return FAIL(err, "%s", damage.message);
        }
        if (limit == LONGEST_HEADER) {
            return FAIL(
                err,
                "%s:%zu: the header, with the line that ends it, is longer than the limit of 1 MiB",
                shown, parser.line);
        }
    }
}

bool header_is_in_file(const char *path) {
    struct buffer start = {0};
    file_read_start(path, FIRST_LINES, &start, ERROR_IGNORED);
    text_from_bytes(&start, path, ERROR_IGNORED);
    struct parser parser = {.rest = buffer_slice(&start)};
    struct slice whole;
    struct slice words = take_mark(&parser, &whole);
    while (parser.mark && slice_take(&words, parser.mark)) {
    }
    words = text_trim(words);
    struct slice after = text_trim(slice_from(words, text_name_length(words)));
    words.length = text_name_length(words);
    bool is_header = parser.mark && (take_word(&words, "pass")
                                         ? !text_name_length(after)
                                         : take_word(&words, "xfail") && slice_take(&after, ":"));
    buffer_destroy(&start);
    return is_header;
}
