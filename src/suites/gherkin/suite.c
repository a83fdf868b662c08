#include "suites/gherkin/suite.h"

#include "base/number.h"
#include "machine/gpu_needs.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "suites/gherkin/files.h"
#include "suites/gherkin/glossary.h"
#include "suites/links.h"

enum {
    MOST_FILE_BYTES = 64 << 20
};

struct reading {
    struct catalog *catalog;
    struct suite *suite;
    const struct reader_options *options;
    struct languages languages;
    struct step_source *steps;
    struct table glossaries; /**< By folder. */
    struct arena file_arena;
    struct arena scratch;
    size_t bad_files;
    double longest_allowed;
    struct error *err;
};

struct feature_file {
    const char *name;  /**< Below the suite. */
    const char *shown; /**< From where the user stands. */
    const char *folder;
    glossary definitions;
};

static bool find_definitions(struct reading *reading, struct feature_file *file) {
    struct arena *arena = &reading->catalog->arena;
    glossary *known = table_get(&reading->glossaries, file->folder);
    if (!known) {
        string_list paths = {0};
        strings_extend(arena, &paths, reading->options->step_files);
        known = ARENA_NEW(arena, glossary, 1);
        table_put(&reading->glossaries, file->folder, known);
        if (!files_find_steps(arena, reading->suite->folder, file->folder, &paths, reading->err) ||
            !reading->steps->gather(reading->steps, paths, known, reading->err)) {
            return false;
        }
    }
    file->definitions = *known;
    return true;
}

/** The wall time that the test's budgets grant it. */
static double allowed_seconds(const struct test *test) {
    double total = 0;
    for (size_t i = 0; i < test->steps.count; i++) {
        const struct step *step = &test->steps.items[i];
        double most = 0;
        for (size_t j = 0; j < step->budgets.count; j++) {
            const struct budget *budget = &step->budgets.items[j];
            most = budget_is_on_time(budget) && budget->limit > most ? budget->limit : most;
        }
        total += most * step->times;
    }
    return total;
}

static struct wording *wording_of(struct arena *arena, const struct scenario *scenario) {
    struct wording *wording = ARENA_NEW(arena, struct wording, 1);
    wording->name = arena_string(arena, scenario->name);
    for (size_t i = 0; i < scenario->steps.count; i++) {
        LIST_PUSH(arena, &wording->steps, arena_string(arena, scenario->steps.items[i].text));
    }
    return wording;
}

static bool add_test(struct reading *reading, const struct feature_file *file,
                     const struct scenario *scenario) {
    struct arena *arena = &reading->catalog->arena;
    struct test *test = ARENA_NEW(arena, struct test, 1);
    test->name = arena_format(arena, "%s::%s", file->name, scenario->id);
    test->suite = reading->suite;
    for (size_t i = 0; i < scenario->tags.count; i++) {
        LIST_PUSH(arena, &test->labels, arena_string(arena, scenario->tags.items[i] + 1));
    }
    if (!gpu_needs_read_labels(arena, test, reading->err)) {
        return FAIL_AT(reading->err, "%s:%zu", file->shown, scenario->line);
    }
    struct binding binding = {
        .recipe = {.arena = arena, .test = test, .home = file->folder, .folder = file->folder},
        .definitions = file->definitions,
        .scenario = scenario,
        .scratch = &reading->scratch,
    };
    glossary_bind(&binding, file->shown);
    strings_extend(arena, &reading->catalog->warnings, binding.recipe.warnings);
    arena_reset(&reading->scratch);
    double allowed = allowed_seconds(test);
    reading->longest_allowed =
        allowed > reading->longest_allowed ? allowed : reading->longest_allowed;
    if (!catalog_add_test(reading->catalog, test, test->name, reading->err)) {
        return false;
    }
    table_put(&reading->catalog->wordings, test->id, wording_of(arena, scenario));
    return !interrupt_signal() || FAIL(reading->err, "interrupted");
}

/* Under a misspelled "Scenario:", Gherkin takes all the steps for description, and tests vanish. */
static void refuse_lost_steps(struct reading *reading, glossary definitions,
                              struct feature *feature) {
    /* A definition that matches anything would make steps of all prose. */
    if (!feature->lookalikes.count || glossary_knows(definitions, &reading->scratch, "? ?")) {
        return;
    }
    for (size_t i = 0; i < feature->lookalikes.count && !feature->errors.count; i++) {
        const struct feature_step *step = &feature->lookalikes.items[i];
        if (glossary_knows(definitions, &reading->scratch, step->text)) {
            LIST_PUSH(&reading->file_arena, &feature->errors,
                      (struct feature_error){
                          step->line,
                          "this reads as a step, but Gherkin takes it for description and would "
                          "never run it; check its keyword and the \"Scenario:\" above it, or make "
                          "it a comment with #"});
        }
    }
}

static void report_errors(struct reading *reading, const struct feature_file *file,
                          feature_errors errors) {
    struct arena *arena = &reading->catalog->arena;
    for (size_t i = 0; i < errors.count; i++) {
        strings_format(arena, &reading->catalog->errors, "%s:%zu: %s", file->shown,
                       errors.items[i].line, errors.items[i].cause);
    }
    reading->bad_files += errors.count > 0;
}

static bool read_text(struct reading *reading, const struct feature_file *file, struct slice text) {
    struct feature feature = feature_parse(&reading->file_arena, text, &reading->languages);
    struct scenarios scenarios = {0};
    struct feature_error error;
    refuse_lost_steps(reading, file->definitions, &feature);
    if (!feature.errors.count &&
        !scenarios_compile(&reading->file_arena, &feature, &scenarios, &error)) {
        LIST_PUSH(&reading->file_arena, &feature.errors, error);
    }
    report_errors(reading, file, feature.errors);
    bool ok = true;
    for (size_t i = 0; ok && !reading->bad_files && i < scenarios.list.count; i++) {
        ok = add_test(reading, file, &scenarios.list.items[i]);
    }
    for (size_t i = 0; i < scenarios.rowless.count; i++) {
        catalog_warn(reading->catalog,
                     "%s:%zu: this outline's examples have no rows, so it is no test", file->shown,
                     scenarios.rowless.items[i]);
    }
    if (!feature.errors.count && !scenarios.list.count && !scenarios.rowless.count) {
        catalog_warn(reading->catalog, "%s has no scenarios", file->shown);
    }
    return ok;
}

static bool read_file(struct reading *reading, const char *name, const char *shown) {
    struct arena *arena = &reading->catalog->arena;
    struct feature_file file = {
        .name = name,
        .shown = shown,
        .folder = path_folder(arena, path_join(arena, reading->suite->folder, name))};
    if (path_exists(shown) && !path_is_file(shown)) {
        return FAIL(reading->err, "%s is not a regular file", shown);
    }
    struct buffer text = {0};
    bool ok = find_definitions(reading, &file) &&
              text_read_file(shown, MOST_FILE_BYTES, &text, reading->err) &&
              read_text(reading, &file, buffer_slice(&text));
    buffer_destroy(&text);
    arena_reset(&reading->file_arena);
    return ok;
}

static bool is_feature(void *unused, const char *name) {
    (void)unused;
    return files_is_feature(name);
}

static bool read_files(struct reading *reading) {
    struct arena *arena = &reading->catalog->arena;
    const char *path = reading->suite->path;
    if (!path_is_folder(path)) {
        return read_file(reading, path_name(path), path);
    }
    string_list names = {0};
    string_list links = {0};
    bool ok = files_find_features(arena, path, &names, &links, reading->err);
    links_name_unfollowed(reading->catalog, reading->suite, links, is_feature, NULL);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *shown = path_join(arena, strcmp(path, ".") == 0 ? "" : path, names.items[i]);
        ok = read_file(reading, names.items[i], shown);
    }
    return ok;
}

static bool conclude(struct reading *reading, size_t tests_before) {
    struct suite *suite = reading->suite;
    if (reading->bad_files) {
        return FAIL(reading->err, "%zu feature file%s cannot be parsed", reading->bad_files,
                    number_plural(reading->bad_files));
    }
    /* The default time limit must not end a scenario that is within its budgets. */
    double limit = 2 * reading->longest_allowed;
    if (limit > test_timeout(&(struct test){.suite = suite}, -1, 1)) {
        suite->timeout = limit;
    }
    return reading->catalog->tests.count > tests_before ||
           FAIL(reading->err, "no tests in %s: it has no scenario", suite->path);
}

bool gherkin_suite_read(struct catalog *catalog, struct suite *suite,
                        const struct reader_options *options, struct step_source *steps,
                        struct error *err) {
    struct reading reading = {
        .catalog = catalog,
        .suite = suite,
        .options = options,
        .languages = {.file = options->languages, .near = suite->folder},
        .steps = steps,
        .err = err,
    };
    size_t before = catalog->tests.count;
    bool ok = (!options->languages || languages_load(&reading.languages, err)) &&
              read_files(&reading) && conclude(&reading, before);
    languages_destroy(&reading.languages);
    table_destroy(&reading.glossaries);
    arena_destroy(&reading.file_arena);
    arena_destroy(&reading.scratch);
    return ok;
}

bool gherkin_suite_fits(struct arena *arena, const char *path,
                        const struct reader_options *options) {
    (void)options;
    if (!path_is_folder(path)) {
        return files_is_feature(path);
    }
    string_list found = {0};
    files_find_features(arena, path, &found, &(string_list){0}, ERROR_IGNORED);
    return found.count > 0;
}

bool gherkin_check_flags(const struct catalog *catalog, const struct reader_options *options,
                         struct error *err) {
    if (catalog->wordings.count) {
        return true;
    }
    if (options->userdata.count) {
        return FAIL(err, "-D is for Gherkin's step definitions, and these suites have no "
                         "scenarios; a -D for CMake goes after --");
    }
    return !options->step_files.count ||
           FAIL(err, "--steps is for Gherkin, and these suites have no scenarios");
}

bool gherkin_draft(struct draft *draft, string_list files, struct error *err) {
    (void)err;
    struct arena *arena = draft->arena;
    string_list tops = {0};
    for (size_t i = 0; i < files.count; i++) {
        LIST_PUSH(arena, &tops, arena_copy(arena, files.items[i], strcspn(files.items[i], "/")));
    }
    strings_sort_unique(&tops);
    for (size_t i = 0; i < tops.count; i++) {
        const char *path = draft_quote(arena, tops.items[i]);
        /* Two folders may hold files of one name. */
        bool needs_name = tops.count > 1 && !files_is_feature(tops.items[i]);
        buffer_format(&draft->text, "tare.suite { %s%s%s }\n", path, needs_name ? ", name = " : "",
                      needs_name ? path : "");
    }
    if (tops.count) {
        LIST_PUSH(arena, &draft->found, "Gherkin scenarios");
    }
    return true;
}
