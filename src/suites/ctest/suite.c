#include "suites/ctest/suite.h"

#include "base/number.h"
#include "base/shell.h"
#include "os/path_lookup.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/custom.h"
#include "suites/ctest/settings.h"
#include "suites/ctest/tree.h"

/** Reads directly if it can, and else starts again, with an empty tree, through ctest. */
static bool evaluate(struct ctest_script *script, struct ctest_tree *tree, struct pool *pool,
                     struct error *err) {
    script->on_call = ctest_tree_call;
    script->context = tree;
    bool ok = ctest_script_read(script, err);
    if (ok || !script->beyond) {
        return ok;
    }
    ctest_tree_destroy(tree);
    *tree = (struct ctest_tree){.arena = tree->arena, .suite = tree->suite};
    const char *what = arena_string(script->arena, err->message);
    return ctest_script_hand_over(script, pool, err) ||
           FAIL_AT(err, "%s takes ctest to evaluate", what);
}

static bool add_hooks(struct arena *arena, const struct suite *suite, const char *commands,
                      step_list *steps, struct error *err) {
    string_list lines = {0};
    cmake_split_list(arena, commands, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        struct step step = {.folder = suite->folder, .environment = suite->environment};
        if (!shell_split(arena, lines.items[i], &step.command, err)) {
            return false;
        }
        if (step.command.count) {
            LIST_PUSH(arena, steps, step);
        }
    }
    return true;
}

/** Gives a value for each wanted variable, or none if the tree has no such file. */
static bool evaluate_custom(struct ctest_script *script, struct pool *pool, struct error *err) {
    struct arena *arena = script->arena;
    bool is_cmake = path_exists(path_join(arena, script->folder, "CTestCustom.cmake"));
    script->file = is_cmake ? "CTestCustom.cmake" : "CTestCustom.ctest";
    struct suite suite = {.path = script->folder, .folder = script->folder};
    struct ctest_tree unused = {.arena = arena, .suite = &suite};
    bool ok = !path_exists(path_join(arena, script->folder, script->file)) ||
              evaluate(script, &unused, pool, err);
    ctest_tree_destroy(&unused);
    return ok;
}

bool ctest_custom_read_list(struct arena *arena, struct pool *pool, const char *folder,
                            const char *variable, string_list *elements, struct error *err) {
    struct ctest_script script = {.arena = arena,
                                  .folder = folder,
                                  .configuration = "",
                                  .wanted = {&variable, 1},
                                  .environment = &(string_list){0}};
    bool ok = evaluate_custom(&script, pool, err);
    cmake_split_list(arena, ok && script.values.count ? script.values.items[0] : "", elements);
    return ok;
}

static bool read_custom(struct ctest_script script, struct suite *suite, struct pool *pool,
                        string_list *ignored, struct error *err) {
    struct arena *arena = script.arena;
    script.wanted =
        STRINGS("CTEST_CUSTOM_TESTS_IGNORE", "CTEST_CUSTOM_PRE_TEST", "CTEST_CUSTOM_POST_TEST");
    bool ok = evaluate_custom(&script, pool, err);
    if (!ok || !script.values.count) {
        return ok;
    }
    cmake_split_list(arena, script.values.items[0], ignored);
    return (add_hooks(arena, suite, script.values.items[1], &suite->before, err) &&
            add_hooks(arena, suite, script.values.items[2], &suite->after, err)) ||
           FAIL_AT(err, "%s", path_join(arena, suite->folder, script.file));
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

static double default_timeout(struct arena *arena, const char *folder) {
    bool has_ini = path_exists(path_join(arena, folder, "CTestConfiguration.ini"));
    const char *text = ctest_read_setting(
        arena, folder, has_ini ? "CTestConfiguration.ini" : "DartConfiguration.tcl", "TimeOut:");
    double seconds = 0;
    return text && number_parse_real(text, &seconds) ? seconds : 0;
}

bool ctest_suite_read(struct catalog *catalog, struct suite *suite,
                      const struct reader_options *options, struct error *err) {
    struct arena *arena = &catalog->arena;
    const char *configuration = options->configuration ? options->configuration : "";
    const char *source = ctest_read_cache(arena, suite->folder, "CMAKE_HOME_DIRECTORY");
    suite->source = source ? source : suite->folder;
    suite->serial = true;
    suite->timeout = default_timeout(arena, suite->folder);
    STRINGS_ADD(arena, &suite->environment, "CTEST_INTERACTIVE_DEBUG_MODE=1",
                "CTEST_RESOURCE_GROUP_COUNT");
    if (configuration[0]) {
        strings_format(arena, &suite->environment, "CMAKE_CONFIG_TYPE=%s", configuration);
    }
    struct ctest_script script = {
        .arena = arena,
        .folder = suite->folder,
        .file = CTEST_TESTFILE,
        .configuration = configuration,
        .wanted = STRINGS("CTEST_RESOURCE_SPEC_FILE"),
        .environment = &suite->environment,
    };
    struct ctest_tree tree = {.arena = arena, .suite = suite};
    string_list ignored = {0};
    size_t before = catalog->tests.count;
    bool ok = check_configuration(arena, suite, configuration, err) &&
              read_custom(script, suite, options->pool, &ignored, err) &&
              evaluate(&script, &tree, options->pool, err) &&
              ctest_tree_finish(&tree, catalog, ignored, configuration, err);
    ctest_tree_destroy(&tree);
    if (ok && script.values.items[0][0]) {
        suite->resource_file = path_join(arena, suite->folder, script.values.items[0]);
    }
    return ok && (catalog->tests.count > before || options->may_be_empty ||
                  FAIL(err, "no tests in %s: %s", suite->path,
                       tree.tests.count ? "CTEST_CUSTOM_TESTS_IGNORE names them all"
                                        : "its CTestTestfile.cmake declares none"));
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
