/* Gherkin is parsed a line at a time. Where the parser stands decides what a line may be; a line
 * that fits nowhere is description under a title, and an error elsewhere. An error changes no
 * state. */
#include "suites/gherkin/feature.h"

#include "base/number.h"
#include "base/text.h"
#include "suites/gherkin/parser.h"

#define LAST(list) (&(list).items[(list).count - 1])

static const char *keep(struct parser *parser, struct slice text) {
    return arena_copy(parser->arena, text.data, text.length);
}

static bool next_line(struct parser *parser, struct slice *line) {
    parser->line++;
    return text_next_line(&parser->rest, line) && !parser->has_stopped;
}

static bool may_describe(const struct parser *parser) {
    return parser->under_title && !parser->tags_line;
}

static void add_title(struct parser *parser, enum keyword kind, const char *name) {
    struct arena *arena = parser->arena;
    struct feature *feature = &parser->feature;
    if (kind == KEYWORD_FEATURE || kind == KEYWORD_RULE) {
        LIST_PUSH(arena, &feature->sections,
                  (struct feature_section){.name = name, .tags = parser->tags});
        parser->place = IN_SECTION;
    } else if (kind == KEYWORD_SCENARIO) {
        LIST_PUSH(
            arena, &LAST(feature->sections)->scenarios,
            (struct feature_scenario){.line = parser->line, .name = name, .tags = parser->tags});
        parser->place = IN_SCENARIO;
    } else if (kind == KEYWORD_EXAMPLES) {
        struct feature_scenario *scenario = LAST(LAST(feature->sections)->scenarios);
        LIST_PUSH(
            arena, &scenario->examples,
            (struct feature_examples){.line = parser->line, .name = name, .tags = parser->tags});
        parser->table = &LAST(scenario->examples)->table;
        parser->place = IN_EXAMPLES;
    } else {
        parser->place = IN_BACKGROUND;
    }
    parser->tags = (string_list){0};
    parser->tags_line = 0;
    parser->has_description = false;
}

static struct feature_step step_of(struct parser *parser, struct line_parts parts) {
    return (struct feature_step){.line = parser->line,
                                 .keyword = keep(parser, parts.keyword),
                                 .text = keep(parser, parts.rest)};
}

static void add_keyword_line(struct parser *parser, enum keyword kind, struct line_parts parts) {
    parser->step = NULL;
    parser->table = NULL;
    parser->is_ragged = false;
    parser->under_title = kind != KEYWORD_STEP;
    if (kind != KEYWORD_STEP) {
        add_title(parser, kind, keep(parser, parts.rest));
        return;
    }
    struct feature_section *section = LAST(parser->feature.sections);
    feature_steps *steps =
        parser->place == IN_BACKGROUND ? &section->background : &LAST(section->scenarios)->steps;
    LIST_PUSH(parser->arena, steps, step_of(parser, parts));
    parser->step = LAST(*steps);
    parser->table = &parser->step->table;
}

/** Whether the next line that says anything is what would follow a title of `kind`. */
static bool body_follows(const struct parser *parser, enum keyword kind) {
    struct line_parts parts;
    for (struct slice rest = parser->rest, line; text_next_line(&rest, &line);) {
        line = line_trim(line);
        if (line.length && line.data[0] != '#') {
            enum keyword body = kind == KEYWORD_RULE ? KEYWORD_SCENARIO : KEYWORD_STEP;
            if (line.data[0] == '*') {
                return false; /* As likely a list's bullet as a step. */
            }
            return kind == KEYWORD_EXAMPLES
                       ? line.data[0] == '|'
                       : line_keyword(line, parser->dialect, body, true, &parts);
        }
    }
    return false;
}

/* Cucumber takes "scenario:" or "WHEN" under a title for description, and so drops tests in
 * silence. Prose does have such words, but hardly at its very start, or with a title's body after
 * them. */
static bool is_meant(const struct parser *parser, enum keyword kind) {
    return !may_describe(parser) ||
           (kind == KEYWORD_STEP ? !parser->has_description : body_follows(parser, kind));
}

static bool take_keyword_line(struct parser *parser, struct slice line, bool loosely) {
    /* Some languages have one word for examples and for a scenario, so the order counts. */
    for (enum keyword kind = KEYWORD_KINDS; kind-- > 0;) {
        struct line_parts parts;
        if (parser_may_come(parser, kind) &&
            line_keyword(line, parser->dialect, kind, loosely, &parts) &&
            (!loosely || is_meant(parser, kind))) {
            add_keyword_line(parser, kind, parts);
            return true;
        }
    }
    return false;
}

static void add_row(struct parser *parser, struct slice line) {
    bool is_closed = false;
    struct feature_row row = {parser->line, line_cells(parser->arena, line, &is_closed)};
    size_t width = parser->table->count ? parser->table->items[0].cells.count : row.cells.count;
    if (row.cells.count != width && !parser->is_ragged) {
        parser_complain(parser,
                        "inconsistent cell count: this row has %zu cell%s, the table's first %zu%s",
                        row.cells.count, number_plural(row.cells.count), width,
                        is_closed ? "" : "; end the row with |");
        parser->is_ragged = true;
    }
    LIST_PUSH(parser->arena, parser->table, row);
    parser->under_title = false;
}

static void add_unescaped(struct buffer *content, struct slice line, const char *fence) {
    const char *escaped = fence[0] == '"' ? "\\\"\\\"\\\"" : "\\`\\`\\`";
    while (line.length) {
        if (slice_take(&line, escaped)) {
            buffer_add(content, fence);
        } else {
            buffer_put(content, line.data[0]);
            line = slice_from(line, 1);
        }
    }
}

static void read_doc_string(struct parser *parser, const char *fence, size_t indent) {
    size_t first = parser->line;
    struct buffer content = {0};
    bool is_closed = false;
    for (struct slice line; !is_closed && next_line(parser, &line);) {
        struct slice trimmed = line_trim(line);
        is_closed = slice_take(&trimmed, fence);
        if (!is_closed) {
            buffer_add(&content, parser->line > first + 1 ? "\n" : "");
            add_unescaped(&content, line_dedent(line, indent), fence);
        }
    }
    parser->step->doc_string = buffer_finish(&content, parser->arena);
    if (!is_closed && !parser->has_stopped) {
        parser_complain(parser,
                        "unexpected end of file in the doc string of line %zu; close it with %s",
                        first, fence);
        parser->has_stopped = true;
    }
}

static bool take_doc_string(struct parser *parser, struct slice line, size_t indent) {
    struct feature_step *step = parser->step;
    const char *fence = line_take_fence(&line);
    if (!fence || !step || step->doc_string || parser->tags_line) {
        return false;
    }
    step->media_type = line.length ? keep(parser, line_trim(line)) : NULL;
    parser->table = step->table.count ? NULL : parser->table;
    read_doc_string(parser, fence, indent);
    return true;
}

static void read_comment(struct parser *parser, struct slice line) {
    struct slice code;
    if (parser->place != AT_START || parser->tags_line || parser->has_language ||
        !line_language(line, &code)) {
        return;
    }
    struct error err;
    parser->has_language = true;
    parser->dialect = languages_find(parser->languages, keep(parser, code), &err);
    if (!parser->dialect) {
        parser_complain(parser, "%s", err.message);
        parser->has_stopped = true;
    }
}

static void read_tags(struct parser *parser, struct slice line) {
    if (line_tags(parser->arena, line, &parser->tags)) {
        parser->tags_line = parser->line;
    } else {
        parser_complain(parser, "a tag may not contain whitespace; start each tag with @");
    }
}

static void read_description(struct parser *parser, struct slice line) {
    struct line_parts parts;
    parser->has_description = true;
    if (line_keyword(line, parser->dialect, KEYWORD_STEP, true, &parts) ||
        parser_near_keyword(parser, line, KEYWORD_STEP, &parts).best) {
        LIST_PUSH(parser->arena, &parser->feature.lookalikes, step_of(parser, parts));
    }
}

static void read_line(struct parser *parser, struct slice line, size_t indent) {
    if (line.data[0] == '#') {
        read_comment(parser, line);
    } else if (line.data[0] == '@') {
        read_tags(parser, line);
    } else if (line.data[0] == '|' && parser->table && !parser->tags_line) {
        add_row(parser, line);
    } else if (take_doc_string(parser, line, indent) || take_keyword_line(parser, line, false) ||
               take_keyword_line(parser, line, true)) {
        return;
    } else if (may_describe(parser)) {
        read_description(parser, line);
    } else {
        parser_refuse(parser, line);
    }
}

struct feature feature_parse(struct arena *arena, struct slice text, struct languages *languages) {
    struct parser parser = {.arena = arena,
                            .languages = languages,
                            .dialect = languages_find(languages, "en", ERROR_IGNORED),
                            .rest = text};
    for (struct slice line; !parser.has_stopped && next_line(&parser, &line);) {
        struct slice trimmed = line_trim(line);
        if (trimmed.length) {
            read_line(&parser, trimmed, line_indent(line));
        }
    }
    if (parser.tags_line && !parser.has_stopped) {
        parser_complain(&parser, "unexpected end of file: the tags of line %zu need %s after them",
                        parser.tags_line, parser_describe_expected(&parser));
    }
    return parser.feature;
}
