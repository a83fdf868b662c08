#include "suites/ctest/suite.h"

#include "base/number.h"
#include "base/path.h"
#include "base/shell.h"
#include "model/build_settings.h"
#include "os/path_lookup.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/memcheck.h"
#include "suites/ctest/tree.h"

#include <limits.h>
#include <stdlib.h>

/** Under a checker, the commands for that take the place of those for tests. */
static bool add_hooks(const struct ctest_settings *settings, const struct suite *suite,
                      const char *when, bool is_memcheck, step_list *steps, struct error *err) {
    struct arena *arena = settings->arena;
    const char *name = arena_format(arena, "CTEST_CUSTOM_%s_MEMCHECK", when);
    if (!is_memcheck || !ctest_settings_find(settings, name)) {
        name = arena_format(arena, "CTEST_CUSTOM_%s_TEST", when);
    }
    string_list lines = ctest_settings_list(settings, name);
    for (size_t i = 0; i < lines.count; i++) {
        struct step step = {.folder = suite->folder, .environment = suite->environment};
        if (!shell_split(arena, lines.items[i], &step.command, err)) {
            return FAIL_AT(err, "%s", ctest_settings_find(settings, name)->place);
        }
        if (step.command.count) {
            LIST_PUSH(arena, steps, step);
        }
    }
    return true;
}

static bool apply_settings(struct catalog *catalog, struct suite *suite,
                           const struct ctest_settings *settings,
                           const struct instrument_choice *instruments, struct error *err) {
    struct arena *arena = &catalog->arena;
    ignored_list *ignored = &catalog->ignored;
    bool is_memcheck = ctest_memcheck_applies(settings, instruments);
    const char *timeout = ctest_settings_value(settings, "TimeOut");
    if (timeout && (!number_parse_real(timeout, &suite->timeout) || suite->timeout < 0)) {
        suite->timeout = 0;
        ctest_settings_ignore(settings, "TimeOut", "it must be a number of seconds", ignored);
    }
    const char *load = ctest_settings_value(settings, "TestLoad");
    uint64_t most_load = 0;
    if (load && !number_parse_whole(load, INT_MAX, &most_load)) {
        ctest_settings_ignore(settings, "TestLoad", "it must be a whole number", ignored);
    }
    suite->most_load = (unsigned)most_load;
    const char *resources = ctest_settings_value(settings, "ResourceSpecFile");
    suite->resource_file = resources ? path_join(arena, suite->folder, resources) : NULL;
    struct dashboard_settings dashboard = ctest_settings_dashboard(settings, ignored);
    dashboard_settings_complete(arena, &catalog->dashboard, &dashboard);
    ctest_settings_note(settings, CTEST_TESTING | (is_memcheck ? CTEST_MEMCHECK : 0), ignored);
    const char *action = getenv("CTEST_NO_TESTS_ACTION");
    catalog->needs_one_enabled |= action && strcmp(action, "error") == 0;
    return ctest_memcheck_read(settings, instruments, &suite->checker, ignored, err) &&
           add_hooks(settings, suite, "PRE", is_memcheck, &suite->before, err) &&
           add_hooks(settings, suite, "POST", is_memcheck, &suite->after, err);
}

/* Without its configuration such a tree has no commands, and may not even list all its tests. */
static bool check_configuration(struct arena *arena, const struct suite *suite,
                                const char *configuration, struct error *err) {
    const char *generator = ctest_read_cache(arena, suite->folder, "CMAKE_GENERATOR");
    if (configuration[0] || !generator || !strstr(generator, "Multi-Config")) {
        return true;
    }
    const char *types = ctest_read_cache(arena, suite->folder, "CMAKE_CONFIGURATION_TYPES");
    string_list known = {0};
    cmake_split_list(arena, types ? types : "", &known);
    return FAIL(err, "%s is a multi-config tree; choose a configuration with -C: %s", suite->path,
                strings_join(arena, known, ", "));
}

/* CMake writes absolute paths, so after `cp -r build other` the tests of both run one build. */
static void warn_if_copied(struct catalog *catalog, const struct ctest_tree *tree) {
    const struct suite *suite = tree->suite;
    const char *origin = ctest_read_cache(tree->arena, suite->folder, "CMAKE_CACHEFILE_DIR");
    bool is_copy = origin && !path_is_same(origin, suite->folder);
    for (size_t i = 0; is_copy && i < tree->tests.count; i++) {
        const struct ctest_test *test = tree->tests.items[i];
        string_list words = test->step.command;
        for (size_t j = 0; j < words.count; j++) {
            if (path_below(origin, words.items[j]) && !path_below(suite->folder, words.items[j])) {
                catalog_warn(catalog,
                             "%s was copied or moved from %s, and its test %s still names that "
                             "place; configure it anew, or put it back",
                             suite->path, origin, test->test.name);
                return;
            }
        }
    }
}

static bool read_tests(struct catalog *catalog, struct suite *suite,
                       const struct reader_options *options, const struct ctest_settings *settings,
                       bool is_memcheck, struct error *err) {
    struct arena *arena = &catalog->arena;
    struct ctest_tree tree = {
        .arena = arena, .suite = suite, .keeps_declarations = options->keeps_declarations};
    struct ctest_script script = {
        .arena = arena,
        .pool = options->pool,
        .folder = suite->folder,
        .file = CTEST_TESTFILE,
        .configuration = settings->configuration,
        .on_call = ctest_tree_call,
        .on_restart = ctest_tree_restart,
        .context = &tree,
        .environment = &suite->environment,
    };
    size_t before = catalog->tests.count;
    bool ok = ctest_script_evaluate(&script, err);
    if (ok && is_memcheck) {
        ctest_tree_skip(&tree, ctest_settings_list(settings, "CTEST_CUSTOM_MEMCHECK_IGNORE"),
                        CTEST_NOT_FOR_MEMCHECK);
    }
    ok = ok && ctest_tree_finish(&tree, catalog,
                                 ctest_settings_list(settings, "CTEST_CUSTOM_TESTS_IGNORE"),
                                 script.configuration, err);
    warn_if_copied(catalog, &tree);
    ctest_tree_destroy(&tree);
    ignored_extend(arena, &catalog->ignored, script.ignored);
    for (size_t i = 0; i < script.variables.count; i++) {
        struct ctest_variable variable = script.variables.items[i];
        if (strcmp(variable.name, "CTEST_RESOURCE_SPEC_FILE") == 0 && variable.value[0]) {
            suite->resource_file = path_join(arena, suite->folder, variable.value);
        }
    }
    return ok && (catalog->tests.count > before || options->may_be_empty ||
                  FAIL(err, "no tests in %s: %s", suite->path,
                       tree.tests.count ? "CTEST_CUSTOM_TESTS_IGNORE names them all"
                                        : "its CTestTestfile.cmake declares none"));
}

bool ctest_suite_read(struct catalog *catalog, struct suite *suite,
                      const struct reader_options *options, struct error *err) {
    struct arena *arena = &catalog->arena;
    const char *configuration = options->configuration ? options->configuration : "";
    const char *source = ctest_read_cache(arena, suite->folder, "CMAKE_HOME_DIRECTORY");
    suite->source = source ? source : suite->folder;
    suite->serial = true;
    STRINGS_ADD(arena, &suite->environment, "CTEST_INTERACTIVE_DEBUG_MODE=1",
                "CTEST_RESOURCE_GROUP_COUNT");
    if (configuration[0]) {
        strings_format(arena, &suite->environment, "CMAKE_CONFIG_TYPE=%s", configuration);
    }
    struct instrument_choice instruments =
        options->build ? options->build->instruments : (struct instrument_choice){0};
    struct ctest_settings settings = {.configuration = configuration,
                                      .environment = &suite->environment};
    const struct ctest_options *as_ctest = options->as_ctest;
    if (!(as_ctest || check_configuration(arena, suite, configuration, err)) ||
        !ctest_settings_read(arena, options->pool, suite->folder, &settings, err)) {
        return false;
    }
    ctest_settings_overwrite(&settings, as_ctest ? as_ctest->overwrites : (string_list){0});
    ctest_support_note_environment(arena, as_ctest != NULL, &catalog->ignored);
    return apply_settings(catalog, suite, &settings, &instruments, err) &&
           read_tests(catalog, suite, options, &settings,
                      ctest_memcheck_applies(&settings, &instruments), err);
}

bool ctest_suite_fits(struct arena *arena, const char *path, const struct reader_options *options) {
    (void)options;
    return path_is_file(path_join(arena, path, CTEST_TESTFILE));
}

/** The nearest folder below `path` that is a CTest tree, "build" before any other; or NULL. */
static const char *find_build_tree(struct arena *arena, const char *path) {
    static const char *const places[] = {"build", "*", "*/*", "*/*/*"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        string_list found = path_glob(arena, path, path_join(arena, places[i], CTEST_TESTFILE));
        if (found.count) {
            return path_tidy(arena, path_folder(arena, found.items[0]));
        }
    }
    return NULL;
}

void ctest_advise(struct arena *arena, const char *folder, struct buffer *message) {
    const char *tree =
        ctest_suite_fits(arena, folder, NULL) ? folder : find_build_tree(arena, folder);
    if (tree) {
        buffer_add(message, "; there is a CTest tree nearby: try tare run ");
        shell_quote(message, tree);
    } else if (path_exists(path_join(arena, folder, "CMakeCache.txt"))) {
        buffer_add(message, "; this build has no tests: did configuring succeed, and does the "
                            "project call enable_testing()?");
    } else if (path_exists(path_join(arena, folder, "CMakeLists.txt"))) {
        buffer_add(message,
                   "; this is a source folder: give its build folder, or build it with tare ci");
    }
}
