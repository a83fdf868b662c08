/* Writes a project file's tests for plain ctest, beside those that CMake has written. */
#include "base/number.h"
#include "base/regex_dialects.h"
#include "base/shell.h"
#include "machine/mpi.h"
#include "os/file.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "suites/project/ctest_writer.h"
#include "suites/project/project.h"

enum {
    LARGEST_TESTFILE = 1 << 30
};

static const char GENERATED[] = "tare-tests.cmake";

struct generation {
    const struct project *project;
    const struct reader_options *options;
    struct catalog catalog;
    struct buffer code;
    size_t written;
    string_list handed_back; /**< The tests that ctest runs through tare. */
};

static bool is_cmakes(const struct generation *generation, const struct test *test) {
    return test->suite->serial &&
           path_is_same(test->suite->folder, generation->project->settings.folder);
}

static void add_flag(struct arena *arena, string_list *words, const char *flag, const char *value) {
    if (value) {
        STRINGS_ADD(arena, words, flag, value);
    }
}

static void add_flags(struct arena *arena, string_list *words, const char *flag,
                      string_list values) {
    for (size_t i = 0; i < values.count; i++) {
        add_flag(arena, words, flag, values.items[i]);
    }
}

/** The words that have this tare run the test called `id`, and no other. */
static string_list command_for(struct arena *arena, const struct generation *generation,
                               const char *id) {
    const struct project *project = generation->project;
    const struct build_settings *settings = &project->settings;
    struct buffer pattern = {0};
    buffer_put(&pattern, '^');
    regex_quote(&pattern, id);
    buffer_put(&pattern, '$');
    const char *self = host_own_program(arena);
    string_list words = {0};
    LIST_PUSH(arena, &words, self ? self : "tare");
    add_flag(arena, &words, "run", path_absolute(arena, project->file));
    add_flag(arena, &words, "--build-dir", project->starts_in_source ? NULL : settings->folder);
    add_flag(arena, &words, "--state-dir", path_join(arena, settings->folder, ".tare"));
    add_flag(arena, &words, "--build-type", settings->type);
    add_flag(arena, &words, "--sanitizer", settings->instruments.sanitizer);
    STRINGS_ADD(arena, &words, settings->coverage ? "--coverage" : NULL);
    add_flags(arena, &words, "-D", settings->userdata);
    add_flags(arena, &words, "--steps", generation->options->step_files);
    add_flag(arena, &words, "--gherkin-languages", generation->options->languages);
    add_flag(arena, &words, "-R", buffer_finish(&pattern, arena));
    STRINGS_ADD(arena, &words, "--no-depends", "-v", "--");
    strings_extend(arena, &words, project->words);
    return words;
}

/** A test that has tare judge `test`, and leaves its order and its needs to ctest. */
static struct test hand_back(struct generation *generation, const struct test *test) {
    struct arena *arena = &generation->catalog.arena;
    /* The project's words may hold paths. */
    struct step step = {.command = command_for(arena, generation, test->id),
                        .folder = path_absolute(arena, ".")};
    struct test outer = *test;
    outer.steps = (step_list){0};
    LIST_PUSH(arena, &outer.steps, step);
    for (size_t i = 0; i < test->steps.count; i++) {
        outer.needs.exclusive |= test->steps.items[i].budgets.count > 0;
    }
    LIST_PUSH(arena, &generation->handed_back, test->id);
    return outer;
}

static bool write_tests(struct generation *generation, struct error *err) {
    test_list tests = generation->catalog.tests;
    struct arena *arena = &generation->catalog.arena;
    struct mpi_launcher launcher = mpi_find(NULL, arena, (string_list){0}, false);
    mpi_settle(arena, tests, &launcher, false);
    buffer_add(&generation->code,
               "# Written by `tare ci --generate`, which will write it again.\n");
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = tests.items[i];
        if (is_cmakes(generation, test)) {
            continue;
        }
        if (strcmp(test->id, "PROPERTIES") == 0) {
            return FAIL(err, "--generate: CTest cannot have a test called PROPERTIES; rename it");
        }
        bool is_plain = ctest_can_express(test);
        struct test written = is_plain ? *test : hand_back(generation, test);
        ctest_write_test(&generation->code, &written,
                         is_plain ? test->suite->environment : (string_list){0});
        generation->written++;
    }
    /* ctest passes over the properties of a test that it has yet to hear of. */
    for (size_t i = 0; i < tests.count; i++) {
        ctest_write_dependencies(&generation->code, tests.items[i]);
    }
    return true;
}

/* CMake writes this file anew whenever it configures, and ctest reads no other. */
static bool add_include(struct arena *arena, const char *folder, struct error *err) {
    const char *path = path_join(arena, folder, "CTestTestfile.cmake");
    const char *line = arena_format(arena, "\ninclude(\"%s\")\n", GENERATED);
    struct buffer text = {0};
    bool ok = !path_exists(path) || file_read(path, LARGEST_TESTFILE, &text, err);
    if (ok && !strstr(buffer_string(&text), line)) {
        buffer_add(&text, line);
        ok = file_write(path, buffer_slice(&text), err);
    }
    buffer_destroy(&text);
    return ok;
}

static void report_exceptions(const struct generation *generation, struct arena *arena,
                              struct buffer *report) {
    string_list ids = generation->handed_back;
    if (ids.count) {
        buffer_format(
            report,
            "CTest cannot express budgets, a header's exit code and patterns, or a scenario,\n"
            "so it starts tare for %zu of them: %s%s\n",
            ids.count,
            strings_join(arena, (string_list){ids.items, ids.count < 3 ? ids.count : 3}, ", "),
            ids.count > 3 ? ", ..." : "");
    }
    for (size_t i = 0; i < generation->catalog.suites.count; i++) {
        const struct suite *suite = generation->catalog.suites.items[i];
        if ((suite->before.count || suite->after.count) &&
            !path_is_same(suite->folder, generation->project->settings.folder)) {
            buffer_format(report, "The pre-test and post-test commands of %s are left out.\n",
                          suite->path);
        }
    }
}

static const char *describe(const struct generation *generation, struct arena *arena) {
    const char *folder = generation->project->settings.folder;
    struct buffer report = {0};
    buffer_format(&report, "Wrote %zu test%s to %s.\n", generation->written,
                  number_plural(generation->written), path_join(arena, folder, GENERATED));
    report_exceptions(generation, arena, &report);
    buffer_add(&report,
               "Generate again after CMake has configured anew. Run them with: ctest --test-dir ");
    shell_quote(&report, folder);
    buffer_put(&report, '\n');
    return buffer_finish(&report, arena);
}

bool project_generate(const struct project *project, struct arena *arena,
                      const struct reader_options *options, const char **report,
                      struct error *err) {
    const char *folder = project->settings.folder;
    if (!project->file || !folder) {
        return FAIL(
            err,
            "--generate writes the tests of a tare.lua into a build folder, and there is no %s",
            project->file ? "build folder; give --build-dir" : "tare.lua");
    }
    struct generation generation = {.project = project, .options = options};
    bool ok =
        project_add_tests(project, &generation.catalog, project->file, NULL, options, err) &&
        write_tests(&generation, err) && file_make_folders(folder, err) &&
        file_write(path_join(arena, folder, GENERATED), buffer_slice(&generation.code), err) &&
        add_include(arena, folder, err);
    *report = ok ? describe(&generation, arena) : NULL;
    buffer_destroy(&generation.code);
    catalog_destroy(&generation.catalog);
    return ok;
}
