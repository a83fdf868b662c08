/* What each of CTest's test properties means for a test. */
#include "base/number.h"
#include "base/path.h"
#include "base/signal_name.h"
#include "base/text.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/resource_file.h"
#include "suites/ctest/support.h"
#include "suites/ctest/tree.h"

#include <limits.h>
#include <math.h>

struct setting {
    struct ctest_tree *tree;
    struct ctest_test *test;
    const char *name;
    const char *value;
    size_t detail; /**< From the table of properties. */
};

static void refuse(const struct setting *setting, const char *why) {
    struct test *test = &setting->test->test;
    if (!test->error_reason) {
        test->error_reason = arena_format(setting->tree->arena, "%s: %s", setting->name, why);
    }
}

/** Only the first test that has trouble with a property is named. */
static bool is_first_trouble(const struct setting *setting) {
    struct ctest_tree *tree = setting->tree;
    return !table_put(&tree->warned, ctest_tree_intern(tree, setting->name), tree);
}

static void warn(const struct setting *setting, const char *trouble) {
    struct ctest_tree *tree = setting->tree;
    if (is_first_trouble(setting)) {
        strings_format(tree->arena, &tree->warnings, "%s: the property %s of the test %s %s",
                       tree->suite->path, setting->name, setting->test->test.name, trouble);
    }
}

/** With no `reason`, the table of settings has it. */
static void ignore(const struct setting *setting, const char *reason) {
    struct ctest_tree *tree = setting->tree;
    if (is_first_trouble(setting)) {
        LIST_PUSH(tree->arena, &tree->unheeded,
                  (struct ctest_unheeded){ctest_tree_intern(tree, setting->name), reason,
                                          setting->test, ctest_tree_place(tree)});
    }
}

/* ctest reads as much of a number as there is, and takes 0 if there is none. */
static double number_in(const struct setting *setting, const char *text) {
    double number = 0;
    if (!number_parse_real(text, &number)) {
        number = isfinite(number) ? number : 0;
        warn(setting,
             arena_format(setting->tree->arena, "is \"%s\", which is read as %g", text, number));
    }
    return number;
}

static void set_flag(const struct setting *setting) {
    *(bool *)((char *)setting->test + setting->detail) = cmake_is_on(setting->value);
}

static void add_to_list(const struct setting *setting) {
    void *list = (char *)setting->test + setting->detail;
    cmake_split_list(setting->tree->arena, setting->value, list);
}

static void add_pattern(const struct setting *setting, const char *text, enum pattern_role role) {
    struct ctest_tree *tree = setting->tree;
    const char *source = ctest_tree_intern(tree, text);
    char *trouble = table_get(&tree->patterns, source);
    if (!trouble) {
        struct error err;
        trouble =
            arena_string(tree->arena, regex_check(source, REGEX_CMAKE, &err) ? "" : err.message);
        table_put(&tree->patterns, source, trouble);
    }
    /* In ctest a bad pattern never matches, so a broken FAIL pattern lets every run pass. */
    if (trouble[0]) {
        refuse(setting, trouble);
    }
    LIST_PUSH(tree->arena, &setting->test->step.expect.patterns,
              (struct pattern){.source = source, .dialect = REGEX_CMAKE, .role = role});
}

static void add_patterns(const struct setting *setting) {
    string_list sources = {0};
    cmake_split_list(setting->tree->arena, setting->value, &sources);
    for (size_t i = 0; i < sources.count; i++) {
        add_pattern(setting, sources.items[i], (enum pattern_role)setting->detail);
    }
}

static void set_timeout_after_match(const struct setting *setting) {
    string_list parts = {0};
    cmake_split_list(setting->tree->arena, setting->value, &parts);
    if (parts.count != 2) {
        ignore(setting, "it must be a number of seconds and a pattern");
        return;
    }
    setting->test->test.limit.after_match = number_in(setting, parts.items[0]);
    struct setting patterns = *setting;
    patterns.value = parts.items[1];
    add_patterns(&patterns);
}

static void set_timeout(const struct setting *setting) {
    double seconds = number_in(setting, setting->value);
    setting->test->test.limit.is_set = true;
    setting->test->test.limit.seconds = seconds > 0 ? seconds : 0;
}

static void set_timeout_signal(const struct setting *setting) {
    if (!strings_contain(STRINGS("SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"),
                         setting->value)) {
        refuse(setting, "it must be SIGINT, SIGQUIT, SIGTERM, SIGUSR1 or SIGUSR2");
    }
    setting->test->test.limit.signal = signal_name_parse(setting->value);
}

static void set_grace(const struct setting *setting) {
    double seconds = number_in(setting, setting->value);
    if (seconds <= 0 || seconds > 60) {
        refuse(setting, "it must be more than 0 seconds, and 60 at most");
    }
    setting->test->test.limit.grace = seconds;
}

static void set_cost(const struct setting *setting) {
    setting->test->test.cost = number_in(setting, setting->value);
    setting->test->test.has_cost = setting->test->test.cost != 0;
}

static void set_processors(const struct setting *setting) {
    double count = number_in(setting, setting->value);
    setting->test->test.needs.slots = count < 1 ? 1 : count > INT_MAX ? INT_MAX : (unsigned)count;
}

static void set_skip_code(const struct setting *setting) {
    double code = number_in(setting, setting->value);
    struct expectation *expect = &setting->test->step.expect;
    expect->has_skip_code = code >= 0 && code < 256;
    expect->skip_code = expect->has_skip_code ? (int)code : 0;
}

static void set_disabled(const struct setting *setting) {
    setting->test->test.skip_reason = cmake_is_on(setting->value) ? "disabled" : NULL;
}

/* ctest takes a relative one from where it was started, which is the top of the tree. */
static void set_working_directory(const struct setting *setting) {
    struct ctest_tree *tree = setting->tree;
    if (!setting->value[0]) {
        refuse(setting, "it is empty");
    }
    setting->test->step.folder =
        ctest_tree_intern(tree, path_join(tree->arena, tree->suite->folder, setting->value));
}

static void set_resource_groups(const struct setting *setting) {
    struct error err;
    if (!resource_groups_parse(setting->tree->arena, setting->value,
                               &setting->test->test.needs.resources, &err)) {
        refuse(setting, err.message);
    }
}

static void set_resource_file(const struct setting *setting) {
    if (setting->value[0] != '/') {
        refuse(setting, "it must be an absolute path");
    }
    setting->test->test.resource_file = arena_string(setting->tree->arena, setting->value);
}

static void add_attachments(const struct setting *setting) {
    struct arena *arena = setting->tree->arena;
    string_list paths = {0};
    cmake_split_list(arena, setting->value, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        LIST_PUSH(
            arena, &setting->test->test.attachments,
            (struct attachment){.name = path_name(paths.items[i]),
                                .path = path_join(arena, setting->test->folder, paths.items[i]),
                                .only_on_failure = setting->detail != 0});
    }
}

/* NAME=VALUE, or NAME alone for 1. */
static void add_measurement(const struct setting *setting) {
    struct arena *arena = setting->tree->arena;
    measurement_list *all = &setting->test->test.measurements;
    const char *text = text_repair(arena, slice_of(setting->value)).data;
    size_t length = strcspn(text, "=");
    struct measurement measurement = {.name = arena_copy(arena, text, length),
                                      .type = "text/string",
                                      .value = text[length] ? arena_string(arena, text + length + 1)
                                                            : "1"};
    if (length) {
        LIST_PUSH(arena, all, measurement);
    }
}

#define AT(member) offsetof(struct ctest_test, member)

/* What support_table.c calls honoured. One with no function is of no consequence, but so common
 * that it is not looked up there. */
static const struct {
    const char *name;
    void (*set)(const struct setting *setting);
    size_t detail;
} properties[] = {
    {"WORKING_DIRECTORY", set_working_directory, 0},
    {"SKIP_REGULAR_EXPRESSION", add_patterns, PATTERN_SKIP},
    {"ATTACHED_FILES", add_attachments, false},
    {"ATTACHED_FILES_ON_FAIL", add_attachments, true},
    {"COST", set_cost, 0},
    {"DEF_SOURCE_LINE", NULL, 0},
    {"DEPENDS", add_to_list, AT(depends)},
    {"DISABLED", set_disabled, 0},
    {"ENVIRONMENT", add_to_list, AT(step.environment)},
    {"ENVIRONMENT_MODIFICATION", add_to_list, AT(modifications)},
    {"FAIL_REGULAR_EXPRESSION", add_patterns, PATTERN_FAIL},
    {"FIXTURES_CLEANUP", add_to_list, AT(test.fixtures.cleans_up)},
    {"FIXTURES_REQUIRED", add_to_list, AT(test.fixtures.required)},
    {"FIXTURES_SETUP", add_to_list, AT(test.fixtures.sets_up)},
    {"GENERATED_RESOURCE_SPEC_FILE", set_resource_file, 0},
    {"LABELS", add_to_list, AT(test.labels)},
    {"MEASUREMENT", add_measurement, 0},
    {"PASS_REGULAR_EXPRESSION", add_patterns, PATTERN_PASS},
    {"PROCESSORS", set_processors, 0},
    {"REQUIRED_FILES", add_to_list, AT(step.required_files)},
    {"RESOURCE_GROUPS", set_resource_groups, 0},
    {"RESOURCE_LOCK", add_to_list, AT(test.needs.locks)},
    {"PROCESSOR_AFFINITY", set_flag, AT(test.needs.wants_affinity)},
    {"RUN_SERIAL", set_flag, AT(test.needs.exclusive)},
    {"SKIP_RETURN_CODE", set_skip_code, 0},
    {"TIMEOUT", set_timeout, 0},
    {"TIMEOUT_AFTER_MATCH", set_timeout_after_match, PATTERN_RESTART},
    {"TIMEOUT_SIGNAL_GRACE_PERIOD", set_grace, 0},
    {"TIMEOUT_SIGNAL_NAME", set_timeout_signal, 0},
    {"WILL_FAIL", set_flag, AT(step.expect.inverted)},
};

void ctest_property_set(struct ctest_tree *tree, struct ctest_test *test, const char *name,
                        const char *value) {
    struct setting setting = {tree, test, name, value, 0};
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        if (strcmp(properties[i].name, name) == 0) {
            setting.detail = properties[i].detail;
            if (properties[i].set) {
                properties[i].set(&setting);
            }
            return;
        }
    }
    const struct ctest_row *row = ctest_support_find(CTEST_PROPERTY, name);
    if (ctest_support_matters(CTEST_PROPERTY, name, value, CTEST_TESTING)) {
        ignore(&setting, row && row->support == CTEST_HONOURED ? "tare has no code for it" : NULL);
    }
}
