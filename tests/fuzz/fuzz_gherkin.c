/* Feeds any bytes to the Gherkin parser, and what it accepts to the compiler and the built-in
 * steps. The first line is tried as a step's pattern and as a tag expression too. */
#include "fuzz.h"
#include "plan/tags.h"
#include "suites/gherkin/glossary.h"

/* A made-up language with no spaces, a keyword that starts another, and one with two meanings. */
static const char LANGUAGES[] =
    "{\"xx\": {\"feature\": [\"F\"], \"background\": [\"B\"], \"scenario\": [\"S\", \"E\"],"
    " \"scenarioOutline\": [\"O\"], \"examples\": [\"E\"], \"given\": [\"é\"], \"when\": [\"éé\"],"
    " \"then\": [\"t\"], \"and\": [\"* \"], \"but\": [\"* \"]}}";

static void check_errors(feature_errors errors, size_t size) {
    REQUIRE(errors.count <= FEATURE_MOST_ERRORS);
    for (size_t i = 0; i < errors.count; i++) {
        REQUIRE(errors.items[i].line > (i ? errors.items[i - 1].line : 0));
        REQUIRE(errors.items[i].line <= size + 1 && errors.items[i].cause[0]);
    }
}

/** A test that is not an error must run something. */
static void check_bound(struct arena *arena, const struct scenario *scenario) {
    static struct arena lasting;
    static glossary builtins;
    if (!builtins.count) {
        glossary_add_builtins(&lasting, &builtins);
    }
    struct test test = {0};
    struct binding binding = {.recipe = {.arena = arena, .test = &test, .home = "/", .folder = "/"},
                              .definitions = builtins,
                              .scenario = scenario,
                              .scratch = arena};
    glossary_bind(&binding, "fuzz.feature");
    REQUIRE(test.error_reason ? !test.steps.count
                              : test.steps.count && test.steps.items[0].command.count);
}

static void check_scenarios(struct arena *arena, const struct feature *feature) {
    struct scenarios scenarios;
    struct feature_error error;
    struct table ids = {0};
    bool ok = scenarios_compile(arena, feature, &scenarios, &error);
    for (size_t i = 0; ok && i < scenarios.list.count; i++) {
        struct scenario *scenario = &scenarios.list.items[i];
        REQUIRE(!strpbrk(scenario->id, "\r\n") && !table_put(&ids, scenario->id, scenario));
        check_bound(arena, scenario);
    }
    table_destroy(&ids);
}

static void try_as_expressions(struct arena *arena, char *text) {
    struct error err;
    struct phrase phrase;
    phrase_values values;
    tags_expression tags;
    text[strcspn(text, "\n")] = '\0';
    if (phrase_compile(arena, text, &phrase, &err)) {
        phrase_match(&phrase, arena, text, &values);
        phrase_destroy(&phrase);
    }
    if (tags_parse(arena, text, &tags, &err)) {
        tags_match(tags, (string_list){(const char *[]){"gpu"}, 1});
    }
}

void fuzz_gherkin(const struct input *input) {
    struct languages languages = {.file = "fuzz.json"};
    REQUIRE(languages_parse(&languages, slice_of(LANGUAGES), input->err));
    struct feature feature = feature_parse(input->arena, slice_of(input->text), &languages);
    check_errors(feature.errors, input->bytes.length);
    if (!feature.errors.count) {
        check_scenarios(input->arena, &feature);
    }
    try_as_expressions(input->arena,
                       arena_copy(input->arena, input->bytes.data, input->bytes.length));
    languages_destroy(&languages);
}
