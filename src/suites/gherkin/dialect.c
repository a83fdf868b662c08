#include "suites/gherkin/dialect.h"

#include "base/suggest.h"
#include "base/text.h"
#include "os/text_file.h"

#include <jansson.h>
#include <strings.h>

enum {
    MOST_BYTES = 16 << 20,
    MOST_KEYWORDS = 1000,
};

static const struct {
    const char *key; /**< In Cucumber's file. */
    enum keyword kind;
    const char *english[4];
} KEYS[] = {
    {"feature", KEYWORD_FEATURE, {"Feature", "Ability", "Business Need"}},
    {"rule", KEYWORD_RULE, {"Rule"}},
    {"background", KEYWORD_BACKGROUND, {"Background"}},
    {"scenario", KEYWORD_SCENARIO, {"Scenario", "Example"}},
    {"scenarioOutline", KEYWORD_SCENARIO, {"Scenario Outline", "Scenario Template"}},
    {"examples", KEYWORD_EXAMPLES, {"Examples", "Scenarios"}},
    {"given", KEYWORD_STEP, {"Given "}},
    {"when", KEYWORD_STEP, {"When "}},
    {"then", KEYWORD_STEP, {"Then "}},
    {"and", KEYWORD_STEP, {"And ", "* "}},
    {"but", KEYWORD_STEP, {"But "}},
};

static void add_english(struct arena *arena, struct dialect *dialect, size_t key) {
    strings_extend(arena, &dialect->words[KEYS[key].kind], strings_until_null(KEYS[key].english));
}

static const struct dialect *english(struct languages *languages) {
    struct dialect *dialect =
        table_ensure(&languages->dialects, "en", &languages->arena, sizeof *dialect);
    if (!dialect->words[KEYWORD_FEATURE].count) {
        for (size_t key = 0; key < COUNT_OF(KEYS); key++) {
            add_english(&languages->arena, dialect, key);
        }
    }
    return dialect;
}

static bool read_words(struct arena *arena, const json_t *array, string_list *words) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));
        if (!word || !text_trim(slice_of(word)).length) {
            return false;
        }
        LIST_PUSH(arena, words, arena_string(arena, word));
    }
    return json_array_size(array) > 0 && words->count <= MOST_KEYWORDS;
}

static bool read_dialect(struct languages *languages, const char *code, const json_t *object,
                         struct error *err) {
    struct arena *arena = &languages->arena;
    struct dialect *dialect = ARENA_NEW(arena, struct dialect, 1);
    for (size_t key = 0; key < COUNT_OF(KEYS); key++) {
        const json_t *array = json_object_get(object, KEYS[key].key);
        /* Files older than Gherkin 6, such as Debian 12's, have no word for a rule. */
        if (!array && KEYS[key].kind == KEYWORD_RULE) {
            add_english(arena, dialect, key);
        } else if (!read_words(arena, array, &dialect->words[KEYS[key].kind])) {
            return FAIL(err, "\"%s\" of the language \"%.40s\" is not a list of 1 to %d keywords",
                        KEYS[key].key, code, MOST_KEYWORDS);
        }
    }
    code = arena_string(arena, code);
    LIST_PUSH(arena, &languages->codes, code);
    table_put(&languages->dialects, code, dialect);
    return true;
}

bool languages_parse(struct languages *languages, struct slice json, struct error *err) {
    json_error_t syntax;
    json_t *root = json_loadb(json.length ? json.data : "", json.length, 0, &syntax);
    if (!root) {
        return syntax.line > 0 ? FAIL(err, "line %d: %s", syntax.line, syntax.text)
                               : FAIL(err, "there is not enough memory to read it");
    }
    bool ok = json_object_size(root) > 0 || FAIL(err, "it has no languages");
    const char *code = NULL;
    json_t *object = NULL;
    json_object_foreach (root, code, object) {
        ok = ok && read_dialect(languages, code, object, err);
    }
    json_decref(root);
    languages->codes.count = ok ? languages->codes.count : 0;
    return ok;
}

bool languages_load(struct languages *languages, struct error *err) {
    if (languages->codes.count) {
        return true;
    }
    if (!languages->file) {
        languages->file = languages_locate(&languages->arena, languages->near);
    }
    if (!languages->file) {
        return FAIL(err, "only English is built in, and Cucumber's gherkin-languages.json was not "
                         "found; give it with --gherkin-languages FILE, or install a package that "
                         "has it, such as pip's gherkin-official");
    }
    struct buffer text = {0};
    bool ok = text_read_file(languages->file, MOST_BYTES, &text, err) &&
              (languages_parse(languages, buffer_slice(&text), err) ||
               FAIL_AT(err, "%s is not Cucumber's gherkin-languages.json", languages->file));
    buffer_destroy(&text);
    return ok;
}

const struct dialect *languages_find(struct languages *languages, const char *code,
                                     struct error *err) {
    if (strcasecmp(code, "en") == 0) {
        return english(languages);
    }
    if (!languages_load(languages, err)) {
        error_set_place(err, "the language \"%.40s\" is not supported", code);
        return NULL;
    }
    struct suggestion suggestion = {.typed = code};
    for (size_t i = 0; i < languages->codes.count; i++) {
        if (strcasecmp(code, languages->codes.items[i]) == 0) {
            return table_get(&languages->dialects, languages->codes.items[i]);
        }
        suggest_offer(&suggestion, languages->codes.items[i]);
    }
    error_set(err, "the language \"%.40s\" is not supported: it is not in %s%s", code,
              languages->file, suggest_hint(&languages->arena, &suggestion, ""));
    return NULL;
}

void languages_destroy(struct languages *languages) {
    table_destroy(&languages->dialects);
    arena_destroy(&languages->arena);
}
