/* Command lines as a shell writes them: split for the readers of suites and flags, and quoted for
 * the reports. No shell is ever run. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/list.h"

/** Splits `line` into `words` by blanks, quotes and backslashes. Nothing is expanded. */
bool shell_split(struct arena *arena, const char *line, string_list *words, struct error *err);

/** The first word of `line` that a shell would take for a pipe, a redirection or the end of a
 *  command, as "&&" or ">log"; or an empty slice. */
struct slice shell_find_operator(const char *line);

/** Splits a command that a user typed, and fails if it has such a word: "./solve && ./check" would
 *  pass without ever checking. */
bool shell_split_command(struct arena *arena, const char *line, string_list *words,
                         struct error *err);

/** Appends `word` so that a shell reads it back as one word. The result is one printable line. */
void shell_quote(struct buffer *out, const char *word);

/** Appends each word, quoted, with a space in front unless `out` is empty. */
void shell_quote_all(struct buffer *out, string_list words);

/** The same as a string in `arena`. */
const char *shell_line(struct arena *arena, string_list words);
