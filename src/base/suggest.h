/* Finds the known word nearest to a mistyped one, for errors that end in "did you mean ...?". */
#pragma once

#include "base/arena.h"

/** Start with only `typed` set, then offer every known word. */
struct suggestion {
    const char *typed;
    const char *best; /**< The nearest word so far; NULL while none is near. */
    size_t distance;
};

void suggest_offer(struct suggestion *suggestion, const char *known);

/** "; did you mean WORD?", or `otherwise` if no word was near. */
const char *suggest_hint(struct arena *arena, const struct suggestion *suggestion,
                         const char *otherwise);
