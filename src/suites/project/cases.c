#include "suites/project/cases.h"

#include "base/text.h"
#include "machine/launcher.h"
#include "process/pool/ask.h"
#include "suites/case_programs.h"

enum {
    LISTING_SECONDS = 120,
    LONGEST_LISTING = 64 << 20,
};

static const char *why_whole(const struct test *test) {
    const struct step *step = test->steps.items;
    if (test->steps.count != 1 || !step->command.count) {
        return "it is not one command";
    }
    for (size_t i = 0; i < step->expect.patterns.count; i++) {
        enum pattern_role role = step->expect.patterns.items[i].role;
        if (role == PATTERN_PASS || role == PATTERN_REQUIRED) {
            return "its output must match a pattern";
        }
    }
    return step->expect.inverted || step->expect.exit_code || step->expect.signal
               ? "it is expected to fail"
           : step->budgets.count                          ? "it has a budget"
           : test_is_fixture(test) || test->resource_file ? "it is a fixture"
                                                          : NULL;
}

/** The test's step, without the variables that would leave cases out. */
static struct step step_for_all(struct arena *arena, const struct test *test,
                                const struct framework *framework) {
    struct step step = test->steps.items[0];
    step.environment = (string_list){0};
    strings_extend(arena, &step.environment, test->steps.items[0].environment);
    for (const char *const *name = framework->hiding_variables; *name; name++) {
        STRINGS_ADD(arena, &step.environment, case_programs_variable(test, *name) ? *name : NULL);
    }
    return step;
}

/* The launcher is left out, since each rank would print the list. */
static struct question question_for(struct arena *arena, const struct test *test, struct step step,
                                    const struct listing *listing) {
    static struct pattern anything = {.source = "", .role = PATTERN_PASS};
    struct launcher_reading reading;
    size_t first = launcher_read(arena, step.command, NULL, &reading) ? reading.length : 0;
    struct question question = {
        .step = {.folder = step.folder, .program_folders = step.program_folders},
        .timeout = LISTING_SECONDS,
        .most_output = LONGEST_LISTING,
        .explains = true};
    strings_extend(arena, &question.step.command,
                   (string_list){step.command.items + first, step.command.count - first});
    strings_extend(arena, &question.step.command, strings_split(arena, listing->options, " "));
    strings_extend(arena, &question.step.environment, test->suite->environment);
    strings_extend(arena, &question.step.environment, step.environment);
    question.step.expect.patterns = (pattern_list){&anything, listing->exits_with_count};
    return question;
}

static bool list_cases(struct arena *arena, struct pool *pool, const struct test *test,
                       const struct framework *framework, string_list *names, struct error *err) {
    struct step step = step_for_all(arena, test, framework);
    for (const struct listing *listing = framework->listings; listing->options; listing++) {
        struct buffer answer = {0};
        if (ask_program(pool, question_for(arena, test, step, listing), &answer, err)) {
            *names = framework->read_listing(arena, buffer_slice(&answer));
            error_set(err, "it lists none; is it a program of %s?", framework->name);
        }
        buffer_destroy(&answer);
        if (names->count) {
            return true;
        }
    }
    return false;
}

static struct step step_for_case(struct arena *arena, struct step step, size_t program,
                                 const struct framework *framework, const char *selection) {
    string_list words = step.command;
    const char *prefix = framework->selector_prefix;
    step.command = (string_list){0};
    for (size_t i = 0; i < words.count; i++) {
        STRINGS_ADD(arena, &step.command,
                    prefix[0] && text_starts_with(words.items[i], prefix) ? NULL : words.items[i],
                    i == program ? arena_format(arena, "%s%s", prefix, selection) : NULL);
    }
    return step;
}

/* Later steps add to these lists, and no two tests may push to the same. */
static struct test *copy_test(struct arena *arena, const struct test *whole, struct step step) {
    struct test *test = ARENA_NEW(arena, struct test, 1);
    *test = *whole;
    test->steps = (step_list){0};
    test->after = test->depends = (test_list){0};
    test->needs.resources = (request_list){0};
    test->has_cost = false;
    LIST_PUSH(arena, &test->steps, step);
    LIST_EXTEND(arena, &test->after, whole->after);
    LIST_EXTEND(arena, &test->depends, whole->depends);
    LIST_EXTEND(arena, &test->needs.resources, whole->needs.resources);
    return test;
}

static bool add_cases(struct catalog *catalog, const struct test *whole,
                      const struct framework *framework, string_list names, test_list *cases,
                      struct error *err) {
    struct arena *arena = &catalog->arena;
    struct step step = step_for_all(arena, whole, framework);
    step.expect.framework_skip = framework->skip_pattern;
    step.expect.framework_skip_code = framework->skip_code;
    size_t program = case_programs_place(arena, &step);
    const char *stem = whole->id + (whole->suite->prefix ? strlen(whole->suite->prefix) + 1 : 0);
    struct table seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        const char *selection = framework->select(arena, name);
        if (!selection) {
            ok = FAIL(err, "%s has no way to select just the case \"%s\"; rename that",
                      framework->name, name);
        } else if (!table_put(&seen, name, &seen)) {
            struct test *test =
                copy_test(arena, whole, step_for_case(arena, step, program, framework, selection));
            test->name = arena_format(arena, "%s/%s", whole->name, name);
            LIST_PUSH(arena, cases, test);
            ok = catalog_add_test(catalog, test, arena_format(arena, "%s/%s", stem, name), err);
        }
    }
    table_destroy(&seen);
    return ok;
}

static void replace_in(struct arena *arena, test_list *list, const struct test *whole,
                       test_list cases) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == whole) {
            test_list replaced = {0};
            LIST_EXTEND(arena, &replaced, ((test_list){list->items, i}));
            LIST_EXTEND(arena, &replaced, cases);
            LIST_EXTEND(arena, &replaced, ((test_list){list->items + i + 1, list->count - i - 1}));
            *list = replaced;
        }
    }
}

bool cases_open(struct catalog *catalog, struct pool *pool, struct test *test,
                const struct framework *framework, struct error *err) {
    struct arena *arena = &catalog->arena;
    string_list names = {0};
    test_list cases = {0};
    if (why_whole(test)) {
        return FAIL(err, "%s cannot be opened into its cases, since %s", test->id, why_whole(test));
    }
    if (test->skip_reason || test->error_reason) {
        return true;
    }
    if (!list_cases(arena, pool, test, framework, &names, err)) {
        test->error_reason = arena_format(arena, "cannot list its cases: %s", err->message);
        return true;
    }
    if (!add_cases(catalog, test, framework, names, &cases, err)) {
        return FAIL_AT(err, "%s cannot be opened into its cases", test->id);
    }
    catalog->tests.count -= cases.count;
    replace_in(arena, &catalog->tests, test, cases);
    table_put(&catalog->by_id, test->id, NULL);
    for (size_t i = 0; i < catalog->tests.count; i++) {
        catalog->tests.items[i]->index = i;
        replace_in(arena, &catalog->tests.items[i]->after, test, cases);
        replace_in(arena, &catalog->tests.items[i]->depends, test, cases);
    }
    return true;
}
