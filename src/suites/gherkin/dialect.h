/* Gherkin's keywords in one human language, and where the languages come from. For the parser, and
 * for `tare doctor`. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/slice.h"
#include "base/table.h"

enum keyword {
    KEYWORD_FEATURE,
    KEYWORD_RULE,
    KEYWORD_BACKGROUND,
    KEYWORD_SCENARIO, /**< Outlines too: any scenario may have examples. */
    KEYWORD_EXAMPLES,
    KEYWORD_STEP,
    KEYWORD_KINDS,
};

/** A title's keyword is without its colon. A step's ends in a space if the language has spaces. */
struct dialect {
    string_list words[KEYWORD_KINDS];
};

/** Start with it zeroed, and `file` or `near` set. No file is read while English will do. */
struct languages {
    const char *file; /**< Cucumber's gherkin-languages.json; if NULL, one is looked for. */
    const char *near; /**< The absolute folder from which to look upwards for node_modules. */
    struct arena arena;
    struct table dialects;
    string_list codes;
};

/** Takes the languages from `json` instead of a file. */
bool languages_parse(struct languages *languages, struct slice json, struct error *err);

/** Reads the file now, unless that has been done. */
bool languages_load(struct languages *languages, struct error *err);

/** The dialect that `code` names in any letter case, or NULL. "en" never fails. */
const struct dialect *languages_find(struct languages *languages, const char *code,
                                     struct error *err);

void languages_destroy(struct languages *languages);

/** The gherkin-languages.json of an npm, pip, gem or Debian package, or NULL. */
const char *languages_locate(struct arena *arena, const char *near);
