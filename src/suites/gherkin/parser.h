/* What the parser and its messages share. Only for feature.c and parser.c. */
#pragma once

#include "base/suggest.h"
#include "suites/gherkin/feature.h"
#include "suites/gherkin/line.h"

enum place {
    AT_START,
    IN_SECTION,
    IN_BACKGROUND,
    IN_SCENARIO,
    IN_EXAMPLES,
};

struct parser {
    struct arena *arena;
    struct languages *languages;
    const struct dialect *dialect;
    struct feature feature;
    struct slice rest;
    size_t line;
    bool has_stopped;
    bool has_language;

    enum place place;
    bool under_title; /**< No step or row has come since the last title. */
    bool has_description;
    string_list tags;
    size_t tags_line; /**< 0 if no tags wait for a title. */
    struct feature_step *step;
    feature_table *table; /**< Where a row would go, if one may come. */
    bool is_ragged;
};

/** Whether a line with a keyword of `kind` may come where the parser stands. */
bool parser_may_come(const struct parser *parser, enum keyword kind);

/** Adds an error at the current line. */
void parser_complain(struct parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Adds the error for a line that fits nowhere. */
void parser_refuse(struct parser *parser, struct slice line);

/** What may come, in words. */
const char *parser_describe_expected(struct parser *parser);

/** Splits off the line's first word, and finds the keyword of `kind` that it is nearly. */
struct suggestion parser_near_keyword(struct parser *parser, struct slice line, enum keyword kind,
                                      struct line_parts *parts);
