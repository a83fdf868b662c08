/* The short quotations that annotations and the job summary have room for. */
#pragma once

#include "model/stage.h"

/** The first `most` bytes at most, in whole characters. */
struct slice github_start_of(const char *text, size_t most);

/** The last `lines` lines, within 2 KiB, without the blank ones at the end. */
struct slice github_end_of(struct slice output, size_t lines);

/** The indented lines that a compiler or CMake puts after a diagnostic. */
struct slice github_excerpt(const struct diagnostic *diagnostic);

/** Why it did not pass. Never NULL. */
const char *github_reason(struct arena *arena, const struct result *result);
