/* Step definitions, and the turning of a scenario into a test with them. suite.c calls it for each
 * scenario; builtin.c and project/steps.c make the definitions. */
#pragma once

#include "suites/gherkin/phrase.h"
#include "suites/gherkin/recipe.h"
#include "suites/gherkin/scenario.h"

struct binding;

/** One use of a definition. */
struct step_call {
    struct binding *binding;
    const struct feature_step *step;
    phrase_values values;
};

struct definition {
    struct phrase phrase;
    const char *place; /**< "steps/io.lua:12", or which built-in step it is. */
    const char *form;  /**< To show to someone who nearly typed it. */
    bool (*apply)(const struct definition *definition, const struct step_call *call,
                  struct error *err);
    const void *context;
};

typedef LIST(struct definition *) glossary;

/** Where definitions come from. Those that users write are Lua, which project/steps.c runs. */
struct step_source {
    /** Sets `definitions` to the built-in ones, a project's own, and those in `files`. */
    bool (*gather)(struct step_source *source, string_list files, glossary *definitions,
                   struct error *err);
};

/** A scenario on its way to being a test. */
struct binding {
    struct recipe recipe;
    glossary definitions;
    const struct scenario *scenario;
    struct arena *scratch; /**< For what the test does not keep. */
    unsigned depth;        /**< How many definitions are being applied. */
    size_t calls;
    bool is_in_lua; /**< A definition in Lua has been given this scenario. */
};

/** Adds the built-in steps. Their phrases are the caller's to destroy. */
void glossary_add_builtins(struct arena *arena, glossary *definitions);

/** Whether any definition matches `text`. */
bool glossary_knows(glossary definitions, struct arena *scratch, const char *text);

/** Applies the one definition that matches `step`. A definition may call it for another step. */
bool glossary_apply(struct binding *binding, const struct feature_step *step, struct error *err);

/** Gives the recipe's test its steps, or else its `error_reason`. `file` is for messages. */
void glossary_bind(struct binding *binding, const char *file);
