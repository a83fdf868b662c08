#include "measure/frameworks/record.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#include <expat.h>
#include <limits.h>

struct record_parser {
    struct arena *arena;
    const struct framework *framework;
    XML_Parser xml;
    struct record record;
    const char **attributes;
    size_t depth;
    size_t case_depth; /**< Of the open case; 0 if there is none. */
    size_t text_depth; /**< Of the element whose text is kept; 0 if there is none. */
    struct buffer text;
    struct buffer output;
};

const char *record_attribute(const struct record_parser *parser, const char *name) {
    for (const char **pair = parser->attributes; *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0) {
            return pair[1];
        }
    }
    return "";
}

double record_number(const struct record_parser *parser, const char *name) {
    double number = 0;
    return number_parse_real(record_attribute(parser, name), &number) && number > 0 ? number : 0;
}

struct recorded_case *record_case(const struct record_parser *parser) {
    return parser->case_depth ? &parser->record.cases.items[parser->record.cases.count - 1] : NULL;
}

struct recorded_case *record_begin_case(struct record_parser *parser, const char *group,
                                        const char *name) {
    name = group ? arena_format(parser->arena, "%s.%s", group, name)
                 : arena_string(parser->arena, name);
    LIST_PUSH(parser->arena, &parser->record.cases,
              (struct recorded_case){.name = name, .ending = CASE_UNFINISHED});
    parser->case_depth = parser->depth;
    return record_case(parser);
}

void record_keep_text(struct record_parser *parser) {
    parser->text_depth = parser->text_depth ? parser->text_depth : parser->depth;
}

static void open_element(void *context, const char *element, const char **attributes) {
    struct record_parser *parser = context;
    parser->depth++;
    parser->attributes = attributes;
    parser->framework->read_element(parser, element);
}

static void add_text(void *context, const char *text, int length) {
    struct record_parser *parser = context;
    buffer_append(&parser->text, text, parser->text_depth ? (size_t)length : 0);
}

/* The frameworks put a text on lines of its own, and indent the tag that closes it. */
static void end_text(struct record_parser *parser) {
    struct slice text = buffer_slice(&parser->text);
    while (text.length && strchr(" \n", text.data[text.length - 1])) {
        text.length--;
    }
    while (text.length && strchr(" \n", text.data[0])) {
        text = slice_from(text, 1);
    }
    buffer_append(&parser->output, text.data, text.length);
    buffer_add(&parser->output, text.length ? "\n" : "");
    parser->text.length = parser->text_depth = 0;
}

static void close_element(void *context, const char *element) {
    struct record_parser *parser = context;
    (void)element;
    if (parser->depth == parser->text_depth) {
        end_text(parser);
    }
    if (parser->depth == parser->case_depth) {
        size_t length = parser->output.length;
        record_case(parser)->output =
            (struct slice){buffer_finish(&parser->output, parser->arena), length};
        parser->case_depth = 0;
    }
    /* Where several processes have written one file, the end of a longer record may follow. */
    if (--parser->depth == 0) {
        parser->record.is_whole = true;
        XML_StopParser(parser->xml, false);
    }
}

struct record record_read(struct arena *arena, const struct framework *framework,
                          struct slice text) {
    struct record_parser parser = {
        .arena = arena, .framework = framework, .xml = memory_require(XML_ParserCreate("UTF-8"))};
    XML_SetUserData(parser.xml, &parser);
    XML_SetElementHandler(parser.xml, open_element, close_element);
    XML_SetCharacterDataHandler(parser.xml, add_text);
    /* A parameter's value, which no verdict depends on, may be in any encoding. */
    text = text_repair(arena, text);
    XML_Parse(parser.xml, text.data, text.length < INT_MAX ? (int)text.length : INT_MAX, true);
    if (parser.case_depth && record_case(&parser)->ending < CASE_UNFINISHED) {
        record_case(&parser)->ending = CASE_UNFINISHED;
    }
    XML_ParserFree(parser.xml);
    buffer_destroy(&parser.text);
    buffer_destroy(&parser.output);
    return parser.record;
}
