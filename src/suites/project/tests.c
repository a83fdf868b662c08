/* Puts a project's tests into a catalog: CMake's, then the file's own, then those of its suites. */
#include "base/path.h"
#include "base/suggest.h"
#include "base/text.h"
#include "suites/project/declarations.h"
#include "suites/project/project.h"
#include "suites/project/steps.h"

struct adding {
    const struct project *project;
    struct catalog *catalog;
    const char *prefix;
    const struct reader_options *options;
    const struct adding *outer; /**< The project whose tare.suite names this one. */
    struct error *err;
    struct suite *suite;
    size_t first_own; /**< The index of the file's first test. */
    bool has_tree;
};

static bool add_project(struct adding adding, const char *path);

/** Where commands start. */
static const char *home_of(const struct project *project) {
    return project->starts_in_source ? project->source : project->settings.folder;
}

static const char *below(struct arena *arena, const char *folder, const char *path) {
    return path ? path_tidy(arena, path_join(arena, folder, path)) : folder;
}

/** The options for a suite of the project, which starts with `own`. */
static struct reader_options options_for(const struct adding *adding, struct reader_options own) {
    struct arena *arena = &adding->catalog->arena;
    struct reader_options options = *adding->options;
    options.environment = (string_list){0};
    strings_extend(arena, &options.environment, adding->options->environment);
    strings_extend(arena, &options.environment, adding->project->environment);
    strings_extend(arena, &options.environment, own.environment);
    options.tool = own.tool;
    options.tool_arguments = own.tool_arguments;
    options.match = own.match;
    options.code_names = own.code_names;
    /* A listed name could be a file of any of the suites, and no test of this one. */
    options.named_files = (string_list){0};
    options.configuration = own.configuration ? own.configuration : options.configuration;
    options.steps = adding->project->steps;
    options.userdata = adding->project->settings.userdata;
    options.step_files = (string_list){0};
    strings_extend(arena, &options.step_files, adding->options->step_files);
    for (size_t i = 0; i < own.step_files.count; i++) {
        LIST_PUSH(arena, &options.step_files,
                  below(arena, adding->project->source, own.step_files.items[i]));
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
            if (strncmp(names->items[j], DEPENDENCY_FIXTURE, strlen(DEPENDENCY_FIXTURE)) != 0) {
                names->items[kept++] = names->items[j];
            }
        }
        names->count = kept;
    }
}

static bool names_build_folder(const struct adding *adding) {
    const struct project *project = adding->project;
    for (size_t i = 0; i < project->declarations->suites.count; i++) {
        const struct declared_suite *suite = &project->declarations->suites.items[i];
        if (!suite->options.tool &&
            path_is_same(below(&adding->catalog->arena, project->source, suite->path),
                         project->settings.folder)) {
            return true;
        }
    }
    return false;
}

static bool add_tree(struct adding *adding) {
    struct catalog *catalog = adding->catalog;
    const char *folder = adding->project->settings.folder;
    adding->has_tree =
        folder && path_is_file(path_join(&catalog->arena, folder, "CTestTestfile.cmake"));
    if (!adding->has_tree || names_build_folder(adding)) {
        return true;
    }
    struct reader_options options = options_for(adding, (struct reader_options){0});
    options.configuration =
        options.configuration ? options.configuration : adding->project->settings.type;
    size_t first = catalog->tests.count;
    struct suite *tree = catalog_add_suite(catalog, folder, adding->prefix);
    tree->name = adding->suite->name;
    tree->environment = options.environment;
    tree->fixture_scope = adding->suite->fixture_scope;
    options.may_be_empty = true;
    if (!ctest_suite_read(catalog, tree, &options, adding->err)) {
        return false;
    }
    drop_generated(catalog, first);
    tree->serial = catalog->tests.count > first;
    return true;
}

static struct test *make_test(const struct adding *adding, const struct declared_test *declared) {
    struct arena *arena = &adding->catalog->arena;
    struct test *test = ARENA_NEW(arena, struct test, 1);
    struct step step = declared->step;
    step.folder = below(arena, home_of(adding->project), step.folder);
    *test = declared->test;
    test->suite = adding->suite;
    test->place = declared->place;
    LIST_PUSH(arena, &test->steps, step);
    test->attachments = (attachment_list){0};
    for (size_t i = 0; i < declared->test.attachments.count; i++) {
        struct attachment attachment = declared->test.attachments.items[i];
        attachment.name =
            attachment.role == ATTACHMENT_NOTE ? attachment.path : path_name(attachment.path);
        attachment.path = below(arena, step.folder, attachment.path);
        LIST_PUSH(arena, &test->attachments, attachment);
    }
    test->resource_file =
        test->resource_file ? below(arena, step.folder, test->resource_file) : NULL;
    return test;
}

static const char *id_of(const struct adding *adding, const char *name) {
    return adding->prefix ? arena_format(&adding->catalog->arena, "%s/%s", adding->prefix, name)
                          : name;
}

static bool add_own(struct adding *adding) {
    struct catalog *catalog = adding->catalog;
    adding->first_own = catalog->tests.count;
    for (size_t i = 0; i < adding->project->declarations->tests.count; i++) {
        const struct declared_test *declared = adding->project->declarations->tests.items[i];
        const struct test *other = table_get(&catalog->by_id, id_of(adding, declared->test.name));
        if (other && other->suite->fixture_scope == adding->suite->fixture_scope) {
            return FAIL(adding->err, "%s: CMake also declares a test called \"%s\"; rename one",
                        declared->place, declared->test.name);
        }
        if (!catalog_add_test(catalog, make_test(adding, declared), declared->test.name,
                              adding->err)) {
            return false;
        }
    }
    return true;
}

static bool add_inner_project(const struct adding *outer, const char *path, const char *file,
                              const char *prefix, const struct reader_options *options) {
    struct arena *arena = &outer->catalog->arena;
    for (const struct adding *link = outer; link; link = link->outer) {
        if (path_is_same(link->project->file, file)) {
            return FAIL(outer->err, "%s would include itself", file);
        }
    }
    struct project *project = ARENA_NEW(arena, struct project, 1);
    struct project_request request = {.pool = options->pool,
                                      .source = path_folder(arena, path_absolute(arena, file)),
                                      .file = file,
                                      .settings.userdata = options->userdata,
                                      .nameless = true};
    return project_load(project, arena, &request, outer->err) &&
           add_project((struct adding){.project = project,
                                       .catalog = outer->catalog,
                                       .prefix = prefix,
                                       .options = options,
                                       .outer = outer,
                                       .err = outer->err},
                       path);
}

/** A tool with a folder in its name may be built, or lie among the sources. */
static const char *find_tool(struct arena *arena, const struct project *project, const char *tool) {
    const char *built = below(arena, home_of(project), tool);
    const char *written = below(arena, project->source, tool);
    if (!strchr(tool, '/') && path_find_program(arena, tool)) {
        return tool;
    }
    return path_is_file(built)     ? built
           : path_is_file(written) ? written
           : strchr(tool, '/')     ? built
                                   : tool;
}

static bool add_suite(const struct adding *adding, const struct declared_suite *declared) {
    struct catalog *catalog = adding->catalog;
    struct arena *arena = &catalog->arena;
    const char *path = below(arena, path_folder(arena, adding->project->file), declared->path);
    const char *prefix = declared->prefix ? id_of(adding, declared->prefix) : adding->prefix;
    struct reader_options options = options_for(adding, declared->options);
    options.tool = options.tool ? find_tool(arena, adding->project, options.tool) : NULL;
    const char *file = options.tool ? NULL : project_file_of(arena, path);
    size_t first = catalog->tests.count;
    bool ok = file ? add_inner_project(adding, path, file, prefix, &options)
                   : reader_read_suite(catalog, path, prefix, &options, adding->err);
    drop_generated(catalog, first);
    return ok || FAIL_AT(adding->err, "%s", declared->place);
}

static bool fail_unknown(const struct adding *adding, const struct declared_test *declared,
                         const char *name) {
    struct catalog *catalog = adding->catalog;
    struct suggestion suggestion = {.typed = id_of(adding, name)};
    for (size_t i = 0; i < catalog->tests.count; i++) {
        suggest_offer(&suggestion, catalog->tests.items[i]->id);
    }
    return FAIL(adding->err, "%s: the test %s waits for \"%s\", which is not a test%s",
                declared->place, declared->test.name, name,
                suggest_hint(&catalog->arena, &suggestion, ""));
}

/** Whether CMake may yet declare tests. */
static bool awaits_cmake(const struct adding *adding) {
    return !adding->has_tree && path_is_file(path_join(&adding->catalog->arena,
                                                       adding->project->source, "CMakeLists.txt"));
}

static bool link_tests(const struct adding *adding, const struct declared_test *declared,
                       struct test *test, bool depends) {
    struct arena *arena = &adding->catalog->arena;
    string_list names = depends ? declared->depends : declared->after;
    for (size_t i = 0; i < names.count; i++) {
        struct test *other = table_get(&adding->catalog->by_id, id_of(adding, names.items[i]));
        if (other) {
            LIST_PUSH(arena, depends ? &test->depends : &test->after, other);
        } else if (!awaits_cmake(adding)) {
            return fail_unknown(adding, declared, names.items[i]);
        } else if (depends) {
            test->error_reason = arena_format(
                arena,
                "%s: it depends on \"%s\", which is not a test; if CMake declares it, build first",
                declared->place, names.items[i]);
        }
    }
    return true;
}

static bool complete_own(const struct adding *adding) {
    for (size_t i = 0; i < adding->project->declarations->tests.count; i++) {
        const struct declared_test *declared = adding->project->declarations->tests.items[i];
        struct test *test = adding->catalog->tests.items[adding->first_own + i];
        if (!link_tests(adding, declared, test, true) ||
            !link_tests(adding, declared, test, false)) {
            return false;
        }
    }
    return true;
}

static bool fail_empty(const struct adding *adding, const char *path) {
    const struct project *project = adding->project;
    const char *cmake = adding->has_tree ? "CMake declares none"
                        : project->settings.folder && !awaits_cmake(adding)
                            ? "the build folder has no CTestTestfile.cmake"
                        : project->settings.folder
                            ? "the build folder has no CTestTestfile.cmake; is it configured, with "
                              "enable_testing()?"
                            : "there is no build folder";
    return FAIL(adding->err, "no tests in %s: %s%s", path,
                project->file ? "it calls neither tare.test nor tare.suite, and " : "", cmake);
}

static bool add_project(struct adding adding, const char *path) {
    const struct project *project = adding.project;
    struct catalog *catalog = adding.catalog;
    size_t before = catalog->tests.count;
    adding.suite = catalog_add_suite(catalog, path, adding.prefix);
    adding.suite->environment = options_for(&adding, (struct reader_options){0}).environment;
    if (project->name && !adding.prefix) {
        adding.suite->name = text_repair(&catalog->arena, slice_of(project->name)).data;
    }
    bool ok = add_tree(&adding) && add_own(&adding);
    for (size_t i = 0; ok && i < project->declarations->suites.count; i++) {
        ok = add_suite(&adding, &project->declarations->suites.items[i]);
    }
    const struct steps *steps = project->steps;
    if (ok && steps->common.count && !steps->builtins.count) {
        catalog_warn(catalog,
                     "%s: steps are defined, but no scenario is read; name the features, as in "
                     "tare.suite { \"features\" }",
                     steps->common.items[0]->place);
    }
    return ok && complete_own(&adding) &&
           (catalog->tests.count > before || fail_empty(&adding, path));
}

bool project_add_tests(const struct project *project, struct catalog *catalog, const char *path,
                       const char *prefix, const struct reader_options *options,
                       struct error *err) {
    return add_project((struct adding){.project = project,
                                       .catalog = catalog,
                                       .prefix = prefix,
                                       .options = options,
                                       .err = err},
                       path);
}
