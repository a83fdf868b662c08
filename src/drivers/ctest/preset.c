#include "drivers/ctest/preset.h"

#include "base/escape.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "suites/ctest/presets.h"

#include <inttypes.h>

enum field_type {
    IS_TEXT,
    IS_NUMBER,
    IS_TRUE,
    IS_FALSE,
    IS_APART, /**< add_others() takes it, or it asks for nothing. */
};

static const struct {
    const char *path;
    enum field_type type;
    const char *flag;
} fields[] = {
    {"configuration", IS_TEXT, "-C"},
    {"output.shortProgress", IS_TRUE, "--progress"},
    {"output.debug", IS_TRUE, "--debug"},
    {"output.outputOnFailure", IS_TRUE, "--output-on-failure"},
    {"output.quiet", IS_TRUE, "--quiet"},
    {"output.outputLogFile", IS_TEXT, "--output-log"},
    {"output.outputJUnitFile", IS_TEXT, "--output-junit"},
    {"output.labelSummary", IS_FALSE, "--no-label-summary"},
    {"output.subprojectSummary", IS_FALSE, "--no-subproject-summary"},
    {"output.maxPassedTestOutputSize", IS_NUMBER, "--test-output-size-passed"},
    {"output.maxFailedTestOutputSize", IS_NUMBER, "--test-output-size-failed"},
    {"output.testOutputTruncation", IS_TEXT, "--test-output-truncation"},
    {"output.maxTestNameWidth", IS_NUMBER, "--max-width"},
    {"filter.include.name", IS_TEXT, "-R"},
    {"filter.include.label", IS_TEXT, "-L"},
    {"filter.include.useUnion", IS_TRUE, "--union"},
    {"filter.exclude.name", IS_TEXT, "-E"},
    {"filter.exclude.label", IS_TEXT, "-LE"},
    {"filter.exclude.fixtures.any", IS_TEXT, "-FA"},
    {"filter.exclude.fixtures.setup", IS_TEXT, "-FS"},
    {"filter.exclude.fixtures.cleanup", IS_TEXT, "-FC"},
    {"execution.stopOnFailure", IS_TRUE, "--stop-on-failure"},
    {"execution.enableFailover", IS_TRUE, "-F"},
    {"execution.jobs", IS_NUMBER, "--parallel"},
    {"execution.resourceSpecFile", IS_TEXT, "--resource-spec-file"},
    {"execution.testLoad", IS_NUMBER, "--test-load"},
    {"execution.showOnly", IS_TEXT, "--show-only"},
    {"execution.interactiveDebugging", IS_FALSE, "--interactive-debug-mode=0"},
    {"execution.scheduleRandom", IS_TRUE, "--schedule-random"},
    {"execution.timeout", IS_NUMBER, "--timeout"},
    {"name displayName description hidden inherits condition vendor environment configurePreset "
     "inheritConfigureEnvironment overwriteConfigurationFile output.verbosity filter.include.index "
     "execution.repeat execution.noTestsAction execution.testPassthroughArguments",
     IS_APART, NULL},
};

static void add_field(struct arena *arena, const struct preset *preset, size_t row,
                      string_list *words) {
    const char *path = fields[row].path;
    const char *flag = fields[row].flag;
    enum field_type type = fields[row].type;
    int64_t number = preset_number(preset, path, -1);
    if (type == IS_TEXT && preset_text(preset, path)) {
        strings_format(arena, words, "%s=%s", flag, preset_text(preset, path));
    } else if (type == IS_NUMBER && number >= 0) {
        strings_format(arena, words, "%s=%" PRId64, flag, number);
    } else if (type == (preset_flag(preset, path) ? IS_TRUE : IS_FALSE) &&
               preset_has(preset, path)) {
        LIST_PUSH(arena, words, flag);
    }
}

static void add_others(struct arena *arena, const struct preset *preset, string_list *words) {
    const char *verbosity = preset_text(preset, "output.verbosity");
    const char *no_tests = preset_text(preset, "execution.noTestsAction");
    const char *index = preset_index(arena, preset);
    const char *mode = preset_text(preset, "execution.repeat.mode");
    string_list overwrites = preset_list_of(arena, preset, "overwriteConfigurationFile");
    if (verbosity && strcmp(verbosity, "default") != 0) {
        LIST_PUSH(arena, words, "--verbose");
    }
    if (no_tests && strcmp(no_tests, "default") != 0) {
        strings_format(arena, words, "--no-tests=%s", no_tests);
    }
    if (index) {
        strings_format(arena, words, "-I=%s", index);
    }
    if (mode) {
        strings_format(arena, words, "--repeat=%s:%" PRId64, mode,
                       preset_number(preset, "execution.repeat.count", 1));
    }
    if (preset_has(preset, "execution.jobs") && preset_number(preset, "execution.jobs", -1) < 0) {
        LIST_PUSH(arena, words, "--parallel");
    }
    for (size_t i = 0; i < overwrites.count; i++) {
        strings_format(arena, words, "--overwrite=%s", overwrites.items[i]);
    }
}

/** Whether `path`, which ends in a dot, is a row's, lies within one, or holds one. */
static bool is_known(struct arena *arena, const char *path) {
    for (size_t row = 0; row < COUNT_OF(fields); row++) {
        string_list known = strings_split(arena, fields[row].path, " ");
        for (size_t i = 0; i < known.count; i++) {
            const char *row_path = arena_format(arena, "%s.", known.items[i]);
            if (text_starts_with(path, row_path) || text_starts_with(row_path, path)) {
                return true;
            }
        }
    }
    return false;
}

bool ctest_preset_read(struct arena *arena, struct ctest_options *options, string_list *words,
                       struct error *err) {
    struct presets all = {0};
    const struct preset *preset =
        presets_read(arena, path_absolute(arena, "."), options->presets_file, &all, err)
            ? presets_choose(arena, &all, PRESET_TEST, options->preset, err)
            : NULL;
    if (!preset) {
        return false;
    }
    string_list paths = preset_paths(arena, preset);
    for (size_t i = 0; i < paths.count; i++) {
        if (!is_known(arena, arena_format(arena, "%s.", paths.items[i]))) {
            return FAIL(err,
                        "%s: the test preset %s has the field %s, which ctest " CTEST_VERSION
                        " does not know",
                        preset->file, preset->name, paths.items[i]);
        }
    }
    options->folder = preset->folder;
    options->environment = preset->environment;
    strings_extend(arena, &options->arguments,
                   preset_list_of(arena, preset, "execution.testPassthroughArguments"));
    for (size_t row = 0; row < COUNT_OF(fields); row++) {
        add_field(arena, preset, row, words);
    }
    add_others(arena, preset, words);
    return true;
}

bool ctest_preset_list(struct arena *arena, const struct ctest_options *options,
                       struct buffer *text, struct error *err) {
    struct presets all = {0};
    if (!presets_read(arena, path_absolute(arena, "."), options->presets_file, &all, err)) {
        return false;
    }
    preset_list usable = {0};
    size_t width = 0;
    for (size_t i = 0; i < all.of[PRESET_TEST].count; i++) {
        struct preset *preset = all.of[PRESET_TEST].items[i];
        if (!preset->refusal) {
            LIST_PUSH(arena, &usable, preset);
            width = strlen(preset->name) > width ? strlen(preset->name) : width;
        }
    }
    struct buffer lines = {0};
    buffer_add(&lines, usable.count ? "Available test presets:\n\n" : "");
    for (size_t i = 0; i < usable.count; i++) {
        const char *name = usable.items[i]->name;
        const char *title = preset_text(usable.items[i], "displayName");
        buffer_format(&lines, "  \"%s\"", name);
        if (title) {
            buffer_format(&lines, "%*s - %s", (int)(width - strlen(name)), "", title);
        }
        buffer_put(&lines, '\n');
    }
    escape_output(text, buffer_slice(&lines));
    buffer_destroy(&lines);
    return true;
}
