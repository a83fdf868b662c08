#include "suites/project/ctest_writer.h"

#include "base/signal_name.h"
#include "model/catalog.h"
#include "suites/project/declarations.h"

static bool can_express_step(const struct step *step) {
    bool can = !step->file && !step->budgets.count && !step->values.count && step->times <= 1 &&
               !step->times_gpu && !step->expect.exit_code && !step->expect.signal;
    for (size_t i = 0; i < step->expect.patterns.count; i++) {
        const struct pattern *pattern = &step->expect.patterns.items[i];
        can = can && pattern->dialect == REGEX_CMAKE && pattern->role != PATTERN_REQUIRED;
    }
    return can;
}

bool ctest_can_express(const struct test *test) {
    return test->skip_reason || test->error_reason ||
           (test->steps.count == 1 && !test->has_scratch && can_express_step(test->steps.items));
}

/** As part of a quoted argument. In an item of a list, a semicolon must not end the item. */
static void add_escaped(struct buffer *code, const char *text, bool is_item) {
    for (; *text; text++) {
        if (*text == '\n' || *text == '\r') {
            buffer_add(code, *text == '\n' ? "\\n" : "\\r");
            continue;
        }
        buffer_add(code, strchr("\\\"$", *text) ? "\\" : *text == ';' && is_item ? "\\\\" : "");
        buffer_put(code, *text);
    }
}

static void add_word(struct buffer *code, const char *text) {
    buffer_add(code, " \"");
    add_escaped(code, text, false);
    buffer_put(code, '"');
}

static void add_value(struct buffer *code, const char *property, const char *value) {
    buffer_format(code, "\n  %s", property);
    add_word(code, value);
}

/* ctest adds up the values of a property that is given again. In one list, a lone bracket or a last
 * backslash would swallow the next item. */
static void add_item(struct buffer *code, const char *property, const char *item, const char *end) {
    buffer_format(code, "\n  %s \"", property);
    add_escaped(code, item, true);
    buffer_format(code, "%s\"", end);
}

static void add_items(struct buffer *code, const char *property, string_list items) {
    for (size_t i = 0; i < items.count; i++) {
        add_item(code, property, items.items[i], "");
    }
}

static void add_environment(struct buffer *code, string_list environment, string_list above) {
    for (size_t i = 0; i < environment.count; i++) {
        const char *entry = environment.items[i];
        bool sets = strchr(entry, '=') != NULL;
        if (environment_find(environment, entry) == entry && !environment_find(above, entry)) {
            add_item(code, sets ? "ENVIRONMENT" : "ENVIRONMENT_MODIFICATION", entry,
                     sets ? "" : "=unset:");
        }
    }
}

static void add_expectation(struct buffer *code, const struct expectation *expect,
                            const struct time_limit *limit) {
    static const char *const properties[] = {[PATTERN_PASS] = "PASS_REGULAR_EXPRESSION",
                                             [PATTERN_FAIL] = "FAIL_REGULAR_EXPRESSION",
                                             [PATTERN_SKIP] = "SKIP_REGULAR_EXPRESSION"};
    for (size_t i = 0; i < expect->patterns.count; i++) {
        const struct pattern *pattern = &expect->patterns.items[i];
        if (pattern->role != PATTERN_RESTART) {
            add_item(code, properties[pattern->role], pattern->source, "");
            continue;
        }
        buffer_format(code, "\n  TIMEOUT_AFTER_MATCH \"%.15g;", limit->after_match);
        add_escaped(code, pattern->source, true);
        buffer_put(code, '"');
    }
    buffer_add(code, expect->inverted ? "\n  WILL_FAIL ON" : "");
    if (expect->has_skip_code) {
        buffer_format(code, "\n  SKIP_RETURN_CODE %d", expect->skip_code);
    }
}

static void add_limit(struct buffer *code, const struct test *test) {
    const struct time_limit *limit = &test->limit;
    if (limit->is_set || test->suite->timeout > 0) {
        buffer_format(code, "\n  TIMEOUT %.15g", test_timeout(test, -1, 1));
    }
    if (limit->signal) {
        add_value(code, "TIMEOUT_SIGNAL_NAME", signal_name_of(limit->signal).text);
    }
    if (limit->grace > 0) {
        buffer_format(code, "\n  TIMEOUT_SIGNAL_GRACE_PERIOD %.15g",
                      limit->grace < 60 ? limit->grace : 60);
    }
}

static void add_needs(struct buffer *code, const struct needs *needs) {
    if (needs->slots > 1) {
        buffer_format(code, "\n  PROCESSORS %u", needs->slots);
    }
    buffer_add(code, needs->exclusive ? "\n  RUN_SERIAL ON" : "");
    add_items(code, "RESOURCE_LOCK", needs->locks);
    const struct resource_request *requests = needs->resources.items;
    for (size_t i = 0; i < needs->resources.count; i++) {
        buffer_format(code, "%s%s:%u%s",
                      !i                                           ? "\n  RESOURCE_GROUPS \""
                      : requests[i].group == requests[i - 1].group ? ","
                                                                   : ";",
                      requests[i].type, requests[i].slots,
                      i + 1 == needs->resources.count ? "\"" : "");
    }
}

static void add_relations(struct buffer *code, const struct test *test) {
    add_items(code, "LABELS", test->labels);
    add_items(code, "FIXTURES_SETUP", test->fixtures.sets_up);
    add_items(code, "FIXTURES_REQUIRED", test->fixtures.required);
    add_items(code, "FIXTURES_CLEANUP", test->fixtures.cleans_up);
    for (size_t i = 0; i < test->after.count; i++) {
        add_item(code, "DEPENDS", test->after.items[i]->id, "");
    }
    if (test->has_cost) {
        buffer_format(code, "\n  COST %.15g", test->cost);
    }
    if (test->resource_file) {
        add_value(code, "GENERATED_RESOURCE_SPEC_FILE", test->resource_file);
    }
}

static void add_extras(struct buffer *code, const struct test *test) {
    for (size_t i = 0; i < test->attachments.count; i++) {
        const struct attachment *file = &test->attachments.items[i];
        add_item(code, file->only_on_failure ? "ATTACHED_FILES_ON_FAIL" : "ATTACHED_FILES",
                 file->path, "");
    }
    for (size_t i = 0; i < test->measurements.count; i++) {
        buffer_add(code, "\n  MEASUREMENT \"");
        add_escaped(code, test->measurements.items[i].name, false);
        buffer_put(code, '=');
        add_escaped(code, test->measurements.items[i].value, false);
        buffer_put(code, '"');
    }
}

static void add_call(struct buffer *code, const char *command, const struct test *test) {
    buffer_format(code, "%s(\"", command);
    add_escaped(code, test->id, false);
    buffer_put(code, '"');
}

static void add_words(struct buffer *code, string_list words) {
    for (size_t i = 0; i < words.count; i++) {
        add_word(code, words.items[i]);
    }
}

void ctest_write_test(struct buffer *code, const struct test *test, string_list beneath) {
    /* A program that cannot be found makes it "Not Run", and ctest shows that name. */
    const char *reason = test->skip_reason ? test->skip_reason : test->error_reason;
    const struct step *step = reason ? &(struct step){.command = {&reason, 1}} : test->steps.items;
    buffer_put(code, '\n');
    add_call(code, "add_test", test);
    add_words(code, step->launcher);
    add_words(code, step->command);
    add_call(code, ")\nset_tests_properties", test);
    buffer_add(code, " PROPERTIES\n  FIXTURES_REQUIRED " GENERATED_FIXTURE);
    buffer_add(code, test->skip_reason ? "\n  DISABLED ON" : "");
    if (step->folder) {
        add_value(code, "WORKING_DIRECTORY", step->folder);
    }
    add_environment(code, beneath, step->environment);
    add_environment(code, step->environment, (string_list){0});
    add_items(code, "REQUIRED_FILES", step->required_files);
    add_expectation(code, &step->expect, &test->limit);
    add_limit(code, test);
    add_needs(code, &test->needs);
    add_relations(code, test);
    add_extras(code, test);
    buffer_add(code, ")\n");
}

static void add_fixture(struct buffer *code, const struct test *test, const char *role,
                        size_t number) {
    add_call(code, "set_tests_properties", test);
    buffer_format(code, " PROPERTIES FIXTURES_%s %s%zu)\n", role, DEPENDENCY_FIXTURE, number);
}

void ctest_write_dependencies(struct buffer *code, const struct test *test) {
    for (size_t i = 0; i < test->depends.count; i++) {
        const struct test *needed = test->depends.items[i];
        add_fixture(code, needed, "SETUP", needed->index);
        add_fixture(code, test, "REQUIRED", needed->index);
    }
}
