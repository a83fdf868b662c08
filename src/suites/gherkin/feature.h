/* A feature file as it was written, and its parser. suite.c calls it for each file. */
#pragma once

#include "suites/gherkin/dialect.h"

struct feature_row {
    size_t line;
    string_list cells;
};

typedef LIST(struct feature_row) feature_table;

struct feature_step {
    size_t line;
    const char *keyword; /**< As written, with its space. */
    const char *text;
    feature_table table;
    const char *doc_string; /**< NULL if it has none. */
    const char *media_type; /**< What follows the doc string's opening quotes, or NULL. */
};

typedef LIST(struct feature_step) feature_steps;

struct feature_examples {
    size_t line;
    const char *name;
    string_list tags;
    feature_table table; /**< The first row names the columns. */
};

struct feature_scenario {
    size_t line;
    const char *name;
    string_list tags;
    feature_steps steps;
    LIST(struct feature_examples) examples;
};

/** A rule; or the feature itself, with the scenarios that come before any rule. */
struct feature_section {
    const char *name;
    string_list tags;
    feature_steps background;
    LIST(struct feature_scenario) scenarios;
};

struct feature_error {
    size_t line;
    const char *cause;
};

typedef LIST(struct feature_error) feature_errors;

struct feature {
    LIST(struct feature_section) sections; /**< The feature's own comes first. */
    /** Lines that Gherkin takes for description, though they read like steps. */
    feature_steps lookalikes;
    feature_errors errors; /**< In the order of their lines. With any, the rest is incomplete. */
};

enum {
    FEATURE_MOST_ERRORS = 100
};

/** Parses any bytes but NUL. All of the result lives in `arena`. */
struct feature feature_parse(struct arena *arena, struct slice text, struct languages *languages);
