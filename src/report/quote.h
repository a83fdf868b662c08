/* The parts of a text or a result that a report has room for. No cut splits a character. */
#pragma once

#include "model/stage.h"

/** The first `most` bytes at most. */
struct slice quote_start(const char *text, size_t most);

/** The last `most` bytes at most. */
struct slice quote_end(struct slice text, size_t most);

/** The last `lines` lines, within 2 KiB, without the blank ones at the end. */
struct slice quote_last_lines(struct slice output, size_t lines);

/** The indented lines that a compiler or CMake puts after a diagnostic. */
struct slice quote_excerpt(const struct diagnostic *diagnostic);

/** Why it did not pass: its reason, or else its status. */
const char *quote_reason(const struct result *result);

/** What to add to the reason of a result with this status and change; mostly "". */
const char *quote_change(enum status status, enum change change);
