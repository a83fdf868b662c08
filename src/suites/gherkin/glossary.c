#include "suites/gherkin/glossary.h"

#include "base/suggest.h"
#include "base/text.h"

enum {
    MOST_DEPTH = 32,
    MOST_CALLS = 100000,
    MOST_PROPOSALS = 5,
    LONGEST_QUOTE = 500,
};

struct lookup {
    const struct definition *first;
    const struct definition *second;
    const struct definition *runaway;
    phrase_values values;
};

static struct lookup look_up(glossary definitions, struct arena *arena, const char *text) {
    struct lookup lookup = {0};
    for (size_t i = 0; i < definitions.count && !lookup.second && !lookup.runaway; i++) {
        const struct definition *definition = definitions.items[i];
        struct phrase phrase = definition->phrase;
        phrase_values values;
        enum regex_answer answer = phrase_match(&phrase, arena, text, &values);
        if (answer == REGEX_GAVE_UP) {
            lookup.runaway = definition;
        } else if (answer == REGEX_FOUND) {
            *(lookup.first ? &lookup.second : &lookup.first) = definition;
            lookup.values = values;
        }
    }
    return lookup;
}

bool glossary_knows(glossary definitions, struct arena *scratch, const char *text) {
    return look_up(definitions, scratch, text).first != NULL;
}

static void add_lua_string(struct buffer *out, const char *text) {
    buffer_put(out, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == 0x7f) {
            buffer_format(out, "\\%03d", *at);
        } else {
            buffer_format(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        }
    }
    buffer_put(out, '"');
}

/* It is one line, as every reason is, and it fails until someone fills it in. */
static const char *propose(struct arena *arena, const char *text) {
    struct buffer expression = {0};
    string_list types = phrase_propose(arena, text, &expression);
    struct buffer code = {0};
    buffer_add(&code, "tare.step(");
    add_lua_string(&code, buffer_finish(&expression, arena));
    buffer_add(&code, ", function(scenario");
    for (size_t i = 0; i < types.count; i++) {
        buffer_format(&code, ", %s%zu", types.items[i], i + 1);
    }
    buffer_add(&code, ") error(\"not written yet\") end)");
    return buffer_finish(&code, arena);
}

static size_t common_start(const char *one, const char *other) {
    size_t length = 0;
    while (one[length] && one[length] == other[length]) {
        length++;
    }
    return length;
}

/** A definition that is spelled nearly so, or else that starts with the same several words. */
static const char *nearest_form(glossary definitions, const char *text) {
    struct suggestion suggestion = {.typed = text};
    const char *best = NULL;
    size_t longest = strlen("I run ") - 1;
    for (size_t i = 0; i < definitions.count; i++) {
        const char *form = definitions.items[i]->form;
        size_t length = common_start(form, text);
        suggest_offer(&suggestion, form);
        best = length > longest ? form : best;
        longest = length > longest ? length : longest;
    }
    return suggestion.best ? suggestion.best : best;
}

static bool fail_undefined(struct binding *binding, const char *text, struct error *err) {
    struct arena *arena = binding->scratch;
    if (!text_is_utf8(slice_of(text))) {
        return FAIL(err, "the step is not UTF-8; save the file as UTF-8");
    }
    const char *form = nearest_form(binding->definitions, text);
    return FAIL(err, "undefined step%s%s; to define it, paste this into steps/NAME.lua: %s",
                form ? arena_format(arena, " (the nearest is: %s)", form) : "",
                text_lookalike_hint(slice_of(text)), propose(arena, text));
}

bool glossary_apply(struct binding *binding, const struct feature_step *step, struct error *err) {
    binding->calls += binding->depth > 0;
    if (binding->depth == MOST_DEPTH || binding->calls > MOST_CALLS) {
        return FAIL(err, "steps call each other more than %d deep, or %d times in one scenario",
                    MOST_DEPTH, MOST_CALLS);
    }
    struct lookup lookup = look_up(binding->definitions, binding->scratch, step->text);
    if (lookup.runaway) {
        return FAIL(err, "the pattern of %s backtracks past the limit; simplify its repeats",
                    lookup.runaway->place);
    }
    if (lookup.second) {
        return FAIL(err, "ambiguous step: it matches both %s and %s; narrow or remove a pattern",
                    lookup.first->place, lookup.second->place);
    }
    if (!lookup.first) {
        return fail_undefined(binding, step->text, err);
    }
    binding->depth++;
    bool ok =
        lookup.first->apply(lookup.first, &(struct step_call){binding, step, lookup.values}, err);
    binding->depth--;
    return ok;
}

static const char *origin_of(struct arena *arena, const char *file,
                             const struct feature_step *step) {
    size_t length = text_head(slice_of(step->text), LONGEST_QUOTE).length;
    return arena_format(arena, "%s:%zu: %s%.*s%s", file, step->line, step->keyword, (int)length,
                        step->text, step->text[length] ? "..." : "");
}

static bool is_undefined(const struct binding *binding, const char *text) {
    return text_is_utf8(slice_of(text)) &&
           !glossary_knows(binding->definitions, binding->scratch, text);
}

/** Definitions for the undefined steps after `first`, so that one paste serves the scenario. */
static const char *propose_rest(struct binding *binding, size_t first) {
    feature_steps steps = binding->scenario->steps;
    string_list proposals = {0};
    if (!is_undefined(binding, steps.items[first].text)) {
        return "";
    }
    for (size_t i = first; i < steps.count && proposals.count < MOST_PROPOSALS; i++) {
        const char *text = steps.items[i].text;
        const char *code = is_undefined(binding, text) ? propose(binding->scratch, text) : NULL;
        if (code && !strings_contain(proposals, code)) {
            LIST_PUSH(binding->scratch, &proposals, code);
        }
    }
    if (proposals.count) {
        proposals.items[0] = ""; /* The error has that one. */
    }
    return strings_join(binding->scratch, proposals, " ");
}

static const char *why_not_bound(struct binding *binding, const char *file) {
    struct recipe *recipe = &binding->recipe;
    feature_steps steps = binding->scenario->steps;
    struct error err;
    for (size_t i = 0; i < steps.count && !recipe->test->skip_reason; i++) {
        recipe->origin = origin_of(recipe->arena, file, &steps.items[i]);
        if (!glossary_apply(binding, &steps.items[i], &err)) {
            return arena_format(recipe->arena, "%s: %s%s", recipe->origin, err.message,
                                propose_rest(binding, i));
        }
    }
    return recipe_finish(recipe, &err) ? NULL
                                       : arena_format(recipe->arena, "%s:%zu: %s", file,
                                                      binding->scenario->line, err.message);
}

void glossary_bind(struct binding *binding, const char *file) {
    struct test *test = binding->recipe.test;
    test->error_reason = why_not_bound(binding, file);
    if (test->error_reason || test->skip_reason) {
        test->skip_reason = test->error_reason ? NULL : test->skip_reason;
        test->steps = (step_list){0};
    }
}
