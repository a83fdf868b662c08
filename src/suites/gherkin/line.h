/* What one line of a feature file says. Blanks are Unicode's, no-break spaces among them. The
 * parser in feature.c calls it. */
#pragma once

#include "suites/gherkin/dialect.h"

/** Drops blanks at both ends. */
struct slice line_trim(struct slice line);

/** How many blank characters the line starts with. */
size_t line_indent(struct slice line);

/** Drops up to `indent` blank characters from its start. */
struct slice line_dedent(struct slice line, size_t indent);

/* The rest take a trimmed line. */

struct line_parts {
    struct slice keyword; /**< As written, with a step's space and without a title's colon. */
    struct slice rest;
};

/** Splits a line that starts with a keyword of `kind`; the longest wins. If `loosely`, ASCII
 * letters may be in either case, and blanks may differ. */
bool line_keyword(struct slice line, const struct dialect *dialect, enum keyword kind, bool loosely,
                  struct line_parts *parts);

/** Whether it is `# language: CODE`. */
bool line_language(struct slice line, struct slice *code);

/** The cells between the bars of a table's row. `is_closed` tells if the row ends with a bar. */
string_list line_cells(struct arena *arena, struct slice line, bool *is_closed);

/** Pushes each tag, with its @. Returns false, and pushes none, if one holds a blank. */
bool line_tags(struct arena *arena, struct slice line, string_list *tags);

/** Moves past the quotes that open a doc string and returns them, or returns NULL. */
const char *line_take_fence(struct slice *line);
