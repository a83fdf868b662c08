/* The pattern of a step definition: a Cucumber expression, or, if it starts with ^ or ends with $,
 * a regular expression in Python's dialect. Either must match all of a step's text. glossary.c
 * matches steps with it. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/regex.h"

enum phrase_kind {
    PHRASE_TEXT,
    PHRASE_INT,
    PHRASE_FLOAT,
    PHRASE_QUOTED,
};

struct phrase {
    struct regex *regex;
    LIST(enum phrase_kind) kinds; /**< By group; a regular expression has none, and yields text. */
};

struct phrase_value {
    enum phrase_kind kind;
    const char *text; /**< Without its quotes; NULL for a group that took no part. */
};

typedef LIST(struct phrase_value) phrase_values;

bool phrase_compile(struct arena *arena, const char *source, struct phrase *phrase,
                    struct error *err);

/** On a match, sets `values`, which live in `arena`. */
enum regex_answer phrase_match(const struct phrase *phrase, struct arena *arena, const char *text,
                               phrase_values *values);

void phrase_destroy(struct phrase *phrase);

/** Appends a Cucumber expression that matches `text`, with a parameter for each number and quoted
 *  string, and returns the names of their types. */
string_list phrase_propose(struct arena *arena, const char *text, struct buffer *expression);
