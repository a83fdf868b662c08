/* Translates patterns into PCRE2's syntax for base/regex.c, and quotes text for whoever builds a
 * pattern. Each translation refuses what the dialect's own engine refuses. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/** The result is for bytes, with a dot that matches a newline. */
bool regex_translate_cmake(const char *source, struct buffer *out, struct error *err);

/** Whether `source` matches just one text, which is not empty. If so, `out` gets that text. */
bool regex_cmake_is_literal(const char *source, struct buffer *out);

/** The result is for UTF-8. Sets `ascii` if the pattern starts with the flag (?a). */
bool regex_translate_python(const char *source, struct buffer *out, bool *ascii, struct error *err);

/** Appends a pattern that matches just `text`, in either dialect. */
void regex_quote(struct buffer *out, const char *text);
