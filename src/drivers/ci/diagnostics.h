/* Picks the errors and warnings out of what CMake, compilers and linkers print, for cmake.c. */
#pragma once

#include "base/buffer.h"
#include "base/regex.h"
#include "model/stage.h"

enum {
    DIAGNOSTICS_CONTEXT = 10, /**< Lines, before and after. */
};

typedef LIST(struct regex *) regex_list;

/** A project's own patterns for errors, or for warnings. */
struct diagnostic_patterns {
    regex_list matches;
    regex_list exceptions; /**< They win, also over the forms that tare knows. */
};

/** Start with it zeroed, and the first six fields set; the next two may be. */
struct diagnostics {
    struct arena *arena;
    struct stage *stage; /**< Gets the list and the counts. */
    const char *source;
    const char *folder; /**< The build's, which relative paths start from. */
    size_t most_errors;
    size_t most_warnings;
    struct diagnostic_patterns of_errors;
    struct diagnostic_patterns of_warnings;

    size_t log_line;
    struct buffer recent[DIAGNOSTICS_CONTEXT]; /**< A ring of the lines since the last one. */
    size_t recent_count;
    struct buffer after;
    size_t after_left;   /**< Lines that the last one of the list still takes as its context. */
    struct buffer place; /**< gfortran's "file:line:column:", which comes ahead of its message. */
    size_t place_line;
};

/** Takes whole lines. */
void diagnostics_feed(struct diagnostics *diagnostics, struct slice text);

/** Completes the list, and frees the rest. If the command `failed` with no error that is known, its
 *  last line becomes one, so that a failed build never reads as clean. */
void diagnostics_finish(struct diagnostics *diagnostics, bool failed);
