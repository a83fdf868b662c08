/* Puts a project's tests into a catalog: CMake's, then the file's own, then those of its suites. */
#include "base/suggest.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "suites/ctest/suite.h"
#include "suites/project/cases.h"
#include "suites/project/declarations.h"
#include "suites/project/project.h"
#include "suites/project/steps.h"

/** A test of the catalog that is to be opened, once all that wait for it are linked. */
struct closed_test {
    struct test *test;
    const struct framework *framework;
    const char *place;
};

struct project_reading {
    const struct project *project;
    struct catalog *catalog;
    const char *prefix;
    const struct reader_options *options;
    struct error *err;
    struct suite *suite;
    size_t first_own; /**< The index of the file's first test. */
    bool has_tree;
    LIST(struct closed_test) closed;
};

/** Where commands start. */
static const char *home_of(const struct project *project) {
    return project->starts_in_source ? project->source : project->settings.folder;
}

/** The options for a suite of the project, which starts with `own`. */
static struct reader_options options_for(const struct project_reading *reading,
                                         struct reader_options own) {
    struct arena *arena = &reading->catalog->arena;
    struct reader_options options = *reading->options;
    options.environment = (string_list){0};
    strings_extend(arena, &options.environment, reading->options->environment);
    strings_extend(arena, &options.environment, reading->project->environment);
    strings_extend(arena, &options.environment, own.environment);
    options.tool = own.tool;
    options.tool_arguments = own.tool_arguments;
    options.match = own.match;
    options.code_names = own.code_names;
    /* A listed name could be a file of any of the suites, and no test of this one. */
    options.named_files = (string_list){0};
    options.configuration = own.configuration ? own.configuration : options.configuration;
    options.build = options.includer ? options.build : &reading->project->settings;
    options.includer = reading;
    options.steps = &reading->project->steps->source;
    options.userdata = reading->project->settings.userdata;
    options.step_files = (string_list){0};
    strings_extend(arena, &options.step_files, reading->options->step_files);
    for (size_t i = 0; i < own.step_files.count; i++) {
        LIST_PUSH(arena, &options.step_files,
                  path_from(arena, reading->project->source, own.step_files.items[i]));
    }
    return options;
}

static bool is_generated(const struct test *test) {
    return strings_contain(test->fixtures.required, GENERATED_FIXTURE);
}

/** Takes back what --generate has added to the tests from `first` on. */
static void drop_generated(struct catalog *catalog, size_t first) {
    catalog_remove_tests(catalog, first, is_generated);
    for (size_t i = first; i < catalog->tests.count; i++) {
        string_list *names = &catalog->tests.items[i]->fixtures.sets_up;
        size_t kept = 0;
        for (size_t j = 0; j < names->count; j++) {
            if (!text_starts_with(names->items[j], DEPENDENCY_FIXTURE)) {
                names->items[kept++] = names->items[j];
            }
        }
        names->count = kept;
    }
}

static bool names_build_folder(const struct project_reading *reading) {
    const struct project *project = reading->project;
    for (size_t i = 0; i < project->declarations->suites.count; i++) {
        const struct declared_suite *suite = &project->declarations->suites.items[i];
        if (!suite->options.tool &&
            path_is_same(path_from(&reading->catalog->arena, project->source, suite->path),
                         project->settings.folder)) {
            return true;
        }
    }
    return false;
}

static bool add_tree(struct project_reading *reading) {
    struct catalog *catalog = reading->catalog;
    const char *folder = reading->project->settings.folder;
    if (folder && !path_probe(path_join(&catalog->arena, folder, CTEST_TESTFILE),
                              &reading->has_tree, reading->err)) {
        return false;
    }
    if (!reading->has_tree || names_build_folder(reading)) {
        return true;
    }
    struct reader_options options = options_for(reading, (struct reader_options){0});
    const struct build_settings *settings = &reading->project->settings;
    options.configuration = options.configuration ? options.configuration
                            : settings->type      ? settings->type
                                                  : settings->configuration;
    size_t first = catalog->tests.count;
    struct suite *tree = reader_add_suite(catalog, folder, reading->prefix);
    tree->name = reading->suite->name;
    tree->environment = options.environment;
    tree->fixture_scope = reading->suite->fixture_scope;
    options.may_be_empty = true;
    if (!ctest_suite_read(catalog, tree, &options, reading->err)) {
        return false;
    }
    drop_generated(catalog, first);
    tree->serial = catalog->tests.count > first;
    return true;
}

static struct test *make_test(const struct project_reading *reading,
                              const struct declared_test *declared) {
    struct arena *arena = &reading->catalog->arena;
    struct test *test = ARENA_NEW(arena, struct test, 1);
    struct step step = declared->step;
    step.folder = path_from(arena, home_of(reading->project), step.folder);
    *test = declared->test;
    test->suite = reading->suite;
    test->place = declared->place;
    LIST_PUSH(arena, &test->steps, step);
    test->attachments = (attachment_list){0};
    for (size_t i = 0; i < declared->test.attachments.count; i++) {
        struct attachment attachment = declared->test.attachments.items[i];
        attachment.name =
            attachment.role == ATTACHMENT_NOTE ? attachment.path : path_name(attachment.path);
        attachment.path = path_from(arena, step.folder, attachment.path);
        LIST_PUSH(arena, &test->attachments, attachment);
    }
    test->resource_file =
        test->resource_file ? path_from(arena, step.folder, test->resource_file) : NULL;
    return test;
}

static const char *id_of(const struct project_reading *reading, const char *name) {
    return reading->prefix ? arena_format(&reading->catalog->arena, "%s/%s", reading->prefix, name)
                           : name;
}

static bool add_own(struct project_reading *reading) {
    struct catalog *catalog = reading->catalog;
    reading->first_own = catalog->tests.count;
    for (size_t i = 0; i < reading->project->declarations->tests.count; i++) {
        const struct declared_test *declared = reading->project->declarations->tests.items[i];
        const struct test *other = table_get(&catalog->by_id, id_of(reading, declared->test.name));
        if (other && other->suite->fixture_scope == reading->suite->fixture_scope) {
            return FAIL(reading->err, "%s: CMake also declares a test called \"%s\"; rename one",
                        declared->place, declared->test.name);
        }
        if (!catalog_add_test(catalog, make_test(reading, declared), declared->test.name,
                              reading->err)) {
            return false;
        }
    }
    return true;
}

/** A tool with a folder in its name may be built, or lie among the sources. */
static const char *find_tool(struct arena *arena, const struct project *project, const char *tool) {
    const char *built = path_from(arena, home_of(project), tool);
    const char *written = path_from(arena, project->source, tool);
    if (!strchr(tool, '/') && path_find_program(arena, tool)) {
        return tool;
    }
    return path_is_file(built)     ? built
           : path_is_file(written) ? written
           : strchr(tool, '/')     ? built
                                   : tool;
}

static bool find_openings(struct project_reading *reading, const struct declared_suite *declared,
                          size_t first) {
    struct catalog *catalog = reading->catalog;
    for (size_t i = 0; i < declared->openings.count; i++) {
        const struct opening *opening = &declared->openings.items[i];
        struct suggestion suggestion = {.typed = opening->name};
        size_t before = reading->closed.count;
        for (size_t j = first; j < catalog->tests.count; j++) {
            struct test *test = catalog->tests.items[j];
            suggest_offer(&suggestion, test->name);
            if (strcmp(test->name, opening->name) == 0) {
                LIST_PUSH(&catalog->arena, &reading->closed,
                          (struct closed_test){test, opening->framework, declared->place});
            }
        }
        if (reading->closed.count == before) {
            return FAIL(reading->err, "cases names \"%s\", which is not a test of the suite%s",
                        opening->name, suggest_hint(&catalog->arena, &suggestion, ""));
        }
    }
    return true;
}

/** A step's own values come later, and so prevail. */
static void add_values(struct arena *arena, struct test *test, value_patterns values) {
    for (size_t i = 0; values.count && i < test->steps.count; i++) {
        value_patterns all = {0};
        LIST_EXTEND(arena, &all, values);
        LIST_EXTEND(arena, &all, test->steps.items[i].values);
        test->steps.items[i].values = all;
    }
}

static bool add_suite(struct project_reading *reading, const struct declared_suite *declared) {
    struct catalog *catalog = reading->catalog;
    struct arena *arena = &catalog->arena;
    const char *path = path_from(arena, path_folder(arena, reading->project->file), declared->path);
    const char *prefix = declared->prefix ? id_of(reading, declared->prefix) : reading->prefix;
    struct reader_options options = options_for(reading, declared->options);
    options.tool = options.tool ? find_tool(arena, reading->project, options.tool) : NULL;
    size_t first = catalog->tests.count;
    bool ok = reader_read_suite(catalog, path, prefix, &options, reading->err);
    drop_generated(catalog, first);
    for (size_t i = first; i < catalog->tests.count; i++) {
        catalog->tests.items[i]->is_batched |= declared->is_batched;
        add_values(arena, catalog->tests.items[i], declared->values);
    }
    return (ok && find_openings(reading, declared, first)) ||
           FAIL_AT(reading->err, "%s", declared->place);
}

static bool fail_unknown(const struct project_reading *reading,
                         const struct declared_test *declared, const char *name) {
    struct catalog *catalog = reading->catalog;
    struct suggestion suggestion = {.typed = id_of(reading, name)};
    for (size_t i = 0; i < catalog->tests.count; i++) {
        suggest_offer(&suggestion, catalog->tests.items[i]->id);
    }
    return FAIL(reading->err, "%s: the test %s waits for \"%s\", which is not a test%s",
                declared->place, declared->test.name, name,
                suggest_hint(&catalog->arena, &suggestion, ""));
}

/** Whether CMake may yet declare tests. */
static bool awaits_cmake(const struct project_reading *reading) {
    return !reading->has_tree &&
           path_is_file(
               path_join(&reading->catalog->arena, reading->project->source, "CMakeLists.txt"));
}

static bool link_tests(const struct project_reading *reading, const struct declared_test *declared,
                       struct test *test, bool depends) {
    struct arena *arena = &reading->catalog->arena;
    string_list names = depends ? declared->depends : declared->after;
    for (size_t i = 0; i < names.count; i++) {
        struct test *other = table_get(&reading->catalog->by_id, id_of(reading, names.items[i]));
        if (other) {
            LIST_PUSH(arena, depends ? &test->depends : &test->after, other);
        } else if (!awaits_cmake(reading)) {
            return fail_unknown(reading, declared, names.items[i]);
        } else if (depends) {
            test->error_reason = arena_format(
                arena,
                "%s: it depends on \"%s\", which is not a test; if CMake declares it, build first",
                declared->place, names.items[i]);
        }
    }
    return true;
}

static bool complete_own(struct project_reading *reading) {
    for (size_t i = 0; i < reading->project->declarations->tests.count; i++) {
        const struct declared_test *declared = reading->project->declarations->tests.items[i];
        struct test *test = reading->catalog->tests.items[reading->first_own + i];
        if (!link_tests(reading, declared, test, true) ||
            !link_tests(reading, declared, test, false)) {
            return false;
        }
        if (declared->cases) {
            LIST_PUSH(&reading->catalog->arena, &reading->closed,
                      (struct closed_test){test, declared->cases, declared->place});
        }
    }
    return true;
}

static bool open_cases(const struct project_reading *reading) {
    for (size_t i = 0; i < reading->closed.count; i++) {
        const struct closed_test *closed = &reading->closed.items[i];
        if (!cases_open(reading->catalog, reading->options->pool, closed->test, closed->framework,
                        reading->err)) {
            return FAIL_AT(reading->err, "%s", closed->place);
        }
    }
    return true;
}

static bool fail_empty(const struct project_reading *reading, const char *path) {
    const struct project *project = reading->project;
    const char *cmake = reading->has_tree ? "CMake declares none"
                        : project->settings.folder && !awaits_cmake(reading)
                            ? "the build folder has no CTestTestfile.cmake"
                        : project->settings.folder
                            ? "the build folder has no CTestTestfile.cmake; is it configured, with "
                              "enable_testing()?"
                            : "there is no build folder";
    return FAIL(reading->err, "no tests in %s: %s%s", path,
                project->file ? "it calls neither tare.test nor tare.suite, and " : "", cmake);
}

static bool add_project(const struct project *project, struct catalog *catalog, struct suite *suite,
                        const struct reader_options *options, struct error *err) {
    struct project_reading reading = {.project = project,
                                      .catalog = catalog,
                                      .prefix = suite->prefix,
                                      .options = options,
                                      .err = err,
                                      .suite = suite};
    size_t before = catalog->tests.count;
    reading.suite->environment = options_for(&reading, (struct reader_options){0}).environment;
    if (project->name && !reading.prefix) {
        reading.suite->name = text_repair(&catalog->arena, slice_of(project->name)).data;
    }
    bool ok = add_tree(&reading) && add_own(&reading);
    for (size_t i = 0; ok && i < project->declarations->suites.count; i++) {
        ok = add_suite(&reading, &project->declarations->suites.items[i]);
    }
    const struct steps *steps = project->steps;
    if (ok && steps->common.count && !steps->builtins.count) {
        catalog_warn(catalog,
                     "%s: steps are defined, but no scenario is read; name the features, as in "
                     "tare.suite { \"features\" }",
                     steps->common.items[0]->place);
    }
    return ok && complete_own(&reading) && open_cases(&reading) &&
           (catalog->tests.count > before || fail_empty(&reading, suite->path));
}

bool project_add_tests(const struct project *project, struct catalog *catalog, const char *path,
                       const char *prefix, const struct reader_options *options,
                       struct error *err) {
    return add_project(project, catalog, reader_add_suite(catalog, path, prefix), options, err);
}

bool project_suite_fits(struct arena *arena, const char *path,
                        const struct reader_options *options) {
    (void)options;
    return project_file_of(arena, path) != NULL;
}

/** For a project that a PATH names: only it hears the command line, and speaks to the user. */
static bool load_named(struct project *project, struct catalog *catalog,
                       struct project_request request, const struct reader_options *options,
                       struct error *err) {
    request.words = options->project_words;
    request.settings = *options->build;
    request.nameless = !options->names_build;
    if (!project_load(project, &catalog->arena, &request, err)) {
        return false;
    }
    *options->project = *options->project && !project->help ? *options->project : project;
    strings_extend(&catalog->arena, &catalog->warnings, project->notes);
    return !project->help || FAIL(err, "the project's help was asked for");
}

bool project_suite_read(struct catalog *catalog, struct suite *suite,
                        const struct reader_options *options, struct error *err) {
    struct arena *arena = &catalog->arena;
    const char *file = project_file_of(arena, suite->path);
    for (const struct project_reading *outer = options->includer; outer;
         outer = outer->options->includer) {
        if (path_is_same(outer->project->file, file)) {
            return FAIL(err, "%s would include itself", file);
        }
    }
    struct project *project = ARENA_NEW(arena, struct project, 1);
    struct project_request request = {.pool = options->pool,
                                      .source = path_folder(arena, path_absolute(arena, file)),
                                      .file = file,
                                      .settings.userdata = options->userdata,
                                      .nameless = true};
    return (options->includer ? project_load(project, arena, &request, err)
                              : load_named(project, catalog, request, options, err)) &&
           add_project(project, catalog, suite, options, err);
}

bool project_check_flags(const struct catalog *catalog, const struct reader_options *options,
                         struct error *err) {
    (void)catalog;
    if (*options->project) {
        return true;
    }
    if (options->project_words.count) {
        return FAIL(err, "what follows -- is for a project's own options, and these suites have "
                         "none; --tool-arg passes an argument to a tool");
    }
    const struct build_settings *build = options->build;
    const char *flag = build->folder ? "--build-dir" : build->type ? "--build-type" : "--coverage";
    return !(build->folder || build->type || build->coverage) ||
           FAIL(
               err,
               "%s is for a project with a tare.lua, or for `tare ci`; give a CTest tree as a PATH",
               flag);
}
