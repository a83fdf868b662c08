#include "suites/gherkin/parser.h"

#include "base/text.h"

bool parser_may_come(const struct parser *parser, enum keyword kind) {
    switch (kind) {
    case KEYWORD_FEATURE:
        return parser->place == AT_START;
    case KEYWORD_BACKGROUND:
        return parser->place == IN_SECTION && !parser->tags_line;
    case KEYWORD_EXAMPLES:
        return parser->place == IN_SCENARIO || parser->place == IN_EXAMPLES;
    case KEYWORD_STEP:
        return (parser->place == IN_BACKGROUND || parser->place == IN_SCENARIO) &&
               !parser->tags_line;
    default:
        return parser->place != AT_START;
    }
}

void parser_complain(struct parser *parser, const char *format, ...) {
    struct buffer cause = {0};
    BUFFER_FORMAT_ARGUMENTS(&cause, format);
    if (parser->feature.errors.count + 1 == FEATURE_MOST_ERRORS) {
        buffer_format(&cause, "; after %d errors, the rest is not read", FEATURE_MOST_ERRORS);
        parser->has_stopped = true;
    }
    LIST_PUSH(parser->arena, &parser->feature.errors,
              (struct feature_error){parser->line, buffer_finish(&cause, parser->arena)});
}

struct suggestion parser_near_keyword(struct parser *parser, struct slice line, enum keyword kind,
                                      struct line_parts *parts) {
    size_t length = 0;
    while (length < line.length && length < 40 && !strchr(" \t:", line.data[length])) {
        length++;
    }
    struct slice rest = slice_from(line, length);
    slice_take(&rest, ":");
    *parts = (struct line_parts){{line.data, length}, line_trim(rest)};
    struct suggestion suggestion = {.typed =
                                        arena_format(parser->arena, "%.*s%s", (int)length,
                                                     line.data, kind == KEYWORD_STEP ? " " : "")};
    for (size_t i = 0; i < parser->dialect->words[kind].count; i++) {
        suggest_offer(&suggestion, parser->dialect->words[kind].items[i]);
    }
    return suggestion;
}

const char *parser_describe_expected(struct parser *parser) {
    string_list choices = {0};
    STRINGS_ADD(parser->arena, &choices, parser_may_come(parser, KEYWORD_STEP) ? "a step" : NULL,
                parser->table && !parser->tags_line ? "a table row" : NULL);
    for (enum keyword kind = KEYWORD_STEP; kind-- > 0;) {
        if (parser_may_come(parser, kind)) {
            strings_format(parser->arena, &choices, "\"%s:\"",
                           parser->dialect->words[kind].items[0]);
        }
    }
    const char *last = choices.count ? choices.items[--choices.count] : "";
    return arena_format(parser->arena, "%s%s%s", strings_join(parser->arena, choices, ", "),
                        choices.count ? " or " : "", last);
}

static const char *advise(struct parser *parser, struct slice line) {
    struct line_parts parts;
    if (!text_is_utf8(line)) {
        return "; save the file as UTF-8";
    }
    if (parser->tags_line) {
        return arena_format(parser->arena, "; the tags of line %zu need one", parser->tags_line);
    }
    if (parser->step && line_take_fence(&line)) {
        return "; a step may have only one doc string";
    }
    const char *advice = "";
    size_t distance = SIZE_MAX;
    for (enum keyword kind = 0; kind < KEYWORD_KINDS; kind++) {
        struct suggestion near = parser_near_keyword(parser, line, kind, &parts);
        if (near.best && near.distance < distance && parser_may_come(parser, kind)) {
            distance = near.distance;
            advice = arena_format(parser->arena, "; did you mean \"%s%s\"?", near.best,
                                  kind == KEYWORD_STEP ? "" : ":");
        }
    }
    return advice;
}

void parser_refuse(struct parser *parser, struct slice line) {
    size_t shown = line.length < 80 ? line.length : 80;
    parser_complain(parser, "expected %s, got \"%.*s%s\"%s", parser_describe_expected(parser),
                    (int)shown, line.data, shown < line.length ? "..." : "", advise(parser, line));
}
