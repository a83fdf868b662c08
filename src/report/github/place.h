/* Finds the line of the checkout that a failure is about, for GitHub's annotations. */
#pragma once

#include "model/event.h"

struct github_place {
    const char *file; /**< Below $GITHUB_WORKSPACE; NULL if no file there is known. */
    size_t line;      /**< 0 if none is known. */
};

/** The place that its reason starts with; else that of the first failed assertion or error in its
 *  output; else where the test was declared. */
struct github_place github_place_of_result(struct arena *arena, const struct run *run,
                                           const struct result *result);

struct github_place github_place_of_diagnostic(struct arena *arena, const struct run *run,
                                               const struct diagnostic *diagnostic);
