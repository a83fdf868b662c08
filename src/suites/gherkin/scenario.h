/* Scenarios as they run, Cucumber's "pickles": one for each row of an outline, with the backgrounds
 * in front, the placeholders filled in and the tags inherited. suite.c makes a test of each. */
#pragma once

#include "suites/gherkin/feature.h"

struct scenario {
    size_t line; /**< Of its row, if it has one. */
    const char *name;
    /** One line, unique in the file: the name, the row, and a digest if another has those too. It
     *  does not depend on where the scenario or the row stands. */
    const char *id;
    string_list tags; /**< With their @. */
    feature_steps steps;
};

struct scenarios {
    LIST(struct scenario) list;
    index_list
        rowless; /**< The lines of outlines whose examples have no rows, and so yield none. */
};

/** `feature` must have no errors. The result lives in `arena`, and shares strings with `feature`.
 *  Fails if the scenarios would pass the limit on their size. */
bool scenarios_compile(struct arena *arena, const struct feature *feature,
                       struct scenarios *scenarios, struct feature_error *error);
