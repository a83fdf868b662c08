#include "drivers/ci/preset.h"

#include "base/text.h"
#include "drivers/run/execution.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "report/reports.h"
#include "suites/ctest/support.h"

bool preset_is_named(const struct build_settings *settings) {
    return settings->preset || settings->build_preset || settings->test_preset;
}

/** --preset may also be the name of only a test or a build preset, as ctest's and cmake's is. */
static void assign_name(const struct presets *all, const char *name, const char **names) {
    enum preset_kind kind = presets_find(all, PRESET_CONFIGURE, name) ? PRESET_CONFIGURE
                            : presets_find(all, PRESET_TEST, name)    ? PRESET_TEST
                            : presets_find(all, PRESET_BUILD, name)   ? PRESET_BUILD
                                                                      : PRESET_CONFIGURE;
    names[names[kind] ? PRESET_CONFIGURE : kind] = name;
}

/** Takes the first of the `namesakes` that is for the chosen configure preset. */
static void choose_namesake(struct arena *arena, const struct presets *all, enum preset_kind kind,
                            string_list namesakes, struct preset_choice *choice) {
    const struct preset *configure = choice->of[PRESET_CONFIGURE];
    const char *word = preset_kind_name(kind);
    string_list notes = {0};
    for (size_t i = 0; i < namesakes.count; i++) {
        const struct preset *preset = presets_find(all, kind, namesakes.items[i]);
        if (preset && !preset->refusal && preset->configure == configure) {
            choice->of[kind] = preset;
            return;
        }
        if (preset && !notes.count && !preset_flag(preset, "hidden")) {
            strings_format(arena, &notes, "the %s preset \"%s\" is not used: it %s", word,
                           preset->name,
                           preset->refusal ? preset->refusal : "is for another configure preset");
        }
    }
    string_list others = {0};
    for (size_t i = 0; i < all->of[kind].count; i++) {
        const struct preset *preset = all->of[kind].items[i];
        STRINGS_ADD(arena, &others,
                    !preset->refusal && preset->configure == configure ? preset->name : NULL);
    }
    if (others.count) {
        strings_format(arena, &notes, "no %s preset is used; --%s-preset chooses among: %s", word,
                       word, strings_join(arena, others, ", "));
    }
    choice->passed_over[kind] = notes;
}

bool preset_choose(struct arena *arena, const struct project *project, struct preset_choice *choice,
                   struct error *err) {
    const struct build_settings *settings = &project->settings;
    const char *names[PRESET_KINDS] = {NULL, settings->build_preset, settings->test_preset};
    struct presets all;
    *choice = (struct preset_choice){0};
    if (!presets_read(arena, project->source, settings->presets_file, &all, err)) {
        return false;
    }
    if (settings->preset) {
        assign_name(&all, settings->preset, names);
    }
    const struct preset **configure = &choice->of[PRESET_CONFIGURE];
    for (enum preset_kind kind = 0; kind < PRESET_KINDS; kind++) {
        if (!names[kind]) {
            continue;
        }
        const struct preset *preset = presets_choose(arena, &all, kind, names[kind], err);
        if (!preset ||
            !presets_choose(arena, &all, PRESET_CONFIGURE, preset->configure->name, err)) {
            return false;
        }
        if (*configure && preset->configure != *configure) {
            return FAIL(err,
                        "%s: the %s preset \"%s\" is for the configure preset \"%s\", not \"%s\"",
                        preset->file, preset_kind_name(kind), preset->name, preset->configure->name,
                        (*configure)->name);
        }
        choice->of[kind] = preset;
        *configure = preset->configure;
    }
    string_list namesakes = {0};
    STRINGS_ADD(arena, &namesakes, names[PRESET_TEST], names[PRESET_BUILD],
                *configure ? (*configure)->name : NULL);
    for (enum preset_kind kind = PRESET_BUILD; kind < PRESET_KINDS; kind++) {
        if (!choice->of[kind]) {
            choose_namesake(arena, &all, kind, namesakes, choice);
        }
    }
    return true;
}

string_list preset_environment(struct arena *arena, const struct preset_choice *choice,
                               enum preset_kind kind, const struct project *project) {
    const struct preset *preset = choice->of[kind];
    if (!preset) {
        return project->environment;
    }
    string_list environment = {0};
    strings_extend(arena, &environment, preset->environment);
    strings_extend(arena, &environment, choice->own_environment);
    return environment;
}

void preset_complete_project(struct arena *arena, struct preset_choice *choice,
                             struct project *project) {
    struct build_settings *settings = &project->settings;
    const struct preset *build = choice->of[PRESET_BUILD];
    choice->own_environment = project->environment;
    project->environment = preset_environment(arena, choice, PRESET_CONFIGURE, project);
    settings->preset = choice->of[PRESET_CONFIGURE]->name;
    settings->configuration = preset_text(build, "configuration");
    if (!settings->configuration) {
        settings->configuration = preset_text(choice->of[PRESET_TEST], "configuration");
    }
    if (!settings->targets.count) {
        settings->targets = preset_list_of(arena, build, "targets");
    }
    if (!settings->jobs && preset_number(build, "jobs", 0) > 0) {
        settings->jobs = (unsigned)preset_number(build, "jobs", 0);
    }
    settings->cleans_first |= preset_flag(build, "cleanFirst");
    string_list native = preset_list_of(arena, build, "nativeToolOptions");
    STRINGS_ADD(arena, &settings->build_words, preset_flag(build, "verbose") ? "--verbose" : NULL,
                native.count ? "--" : NULL);
    strings_extend(arena, &settings->build_words, native);
}

/* As in ctest, a typed -R or -E replaces the preset's, and -L and -LE add to it. */
static void complete_filter(struct arena *arena, const struct preset *preset,
                            struct filter *filter) {
    STRINGS_ADD(arena, &filter->include,
                filter->include.count ? NULL : preset_text(preset, "filter.include.name"));
    STRINGS_ADD(arena, &filter->exclude,
                filter->exclude.count ? NULL : preset_text(preset, "filter.exclude.name"));
    STRINGS_ADD(arena, &filter->labels, preset_text(preset, "filter.include.label"));
    STRINGS_ADD(arena, &filter->exclude_labels, preset_text(preset, "filter.exclude.label"));
    filter->needs_one_enabled |=
        string_equal(preset_text(preset, "execution.noTestsAction"), "error");
}

static void complete_policy(struct arena *arena, const struct preset *preset,
                            struct policy *policy) {
    int64_t jobs = preset_number(preset, "execution.jobs", -1);
    if (!policy->jobs && preset_has(preset, "execution.jobs")) {
        execution_parse_jobs(jobs < 0 ? NULL : arena_format(arena, "%d", (int)jobs), &policy->jobs,
                             ERROR_IGNORED);
    }
    /* To ctest, 0 is as good as no value. */
    if (policy->timeout < 0 && preset_number(preset, "execution.timeout", 0) > 0) {
        policy->timeout = (double)preset_number(preset, "execution.timeout", 0);
    }
    const char *mode = preset_text(preset, "execution.repeat.mode");
    int64_t count = preset_number(preset, "execution.repeat.count", 0);
    if (!policy->repeat.attempts && count > 0) {
        policy->repeat = (struct repeat){string_equal(mode, "until-fail")   ? REPEAT_UNTIL_FAIL
                                         : string_equal(mode, "until-pass") ? REPEAT_UNTIL_PASS
                                                                            : REPEAT_AFTER_TIMEOUT,
                                         (unsigned)count};
    }
    if (!policy->most_load && preset_number(preset, "execution.testLoad", 0) > 0) {
        policy->most_load = (unsigned)preset_number(preset, "execution.testLoad", 0);
    }
    policy->stop_on_failure |= preset_flag(preset, "execution.stopOnFailure");
}

static uint64_t read_output_size(const struct preset *preset, const char *path) {
    int64_t size = preset_number(preset, path, 0);
    return size > 0 ? (uint64_t)size : preset_has(preset, path) ? DASHBOARD_ALL_OUTPUT : 0;
}

static void complete_reports(struct driver *driver, const struct preset *preset, const char *folder,
                             struct report_choice *reports) {
    const char *junit = preset_text(preset, "output.outputJUnitFile");
    const char *verbosity = preset_text(preset, "output.verbosity");
    const char *truncation = preset_text(preset, "output.testOutputTruncation");
    report_table kinds = reports_table();
    for (size_t row = 0; junit && row < kinds.count; row++) {
        const char *flags = kinds.items[row]->flags;
        if (flags && strstr(flags, "--output-junit") && !reports->files[row]) {
            reports->files[row] = path_from(&driver->arena, folder, junit);
        }
    }
    if (reports->verbosity == VERBOSITY_NORMAL) {
        reports->verbosity = preset_flag(preset, "output.quiet")              ? VERBOSITY_QUIET
                             : verbosity && strcmp(verbosity, "default") != 0 ? VERBOSITY_VERBOSE
                                                                              : VERBOSITY_NORMAL;
    }
    dashboard_settings_complete(
        &driver->arena, &driver->dashboard,
        &(struct dashboard_settings){
            .most_passed_output = read_output_size(preset, "output.maxPassedTestOutputSize"),
            .most_failed_output = read_output_size(preset, "output.maxFailedTestOutputSize"),
            .truncation = truncation ? truncation_parse(truncation) : TRUNCATION_UNSET});
}

bool preset_complete_request(struct driver *driver, const struct preset_choice *choice,
                             const struct project *project, struct request *request,
                             struct error *err) {
    struct arena *arena = &driver->arena;
    const struct preset *preset = choice->of[PRESET_TEST];
    const char *folder = project->settings.folder;
    const char *resources = preset_text(preset, "execution.resourceSpecFile");
    complete_filter(arena, preset, &request->filter);
    request->ctest.filter = (struct ctest_filter){
        .numbers = preset ? preset_index(arena, preset) : NULL,
        .is_union = preset_flag(preset, "filter.include.useUnion"),
        .no_fixtures = preset_text(preset, "filter.exclude.fixtures.any"),
        .no_setups = preset_text(preset, "filter.exclude.fixtures.setup"),
        .no_cleanups = preset_text(preset, "filter.exclude.fixtures.cleanup"),
    };
    complete_policy(arena, preset, &request->policy);
    complete_reports(driver, preset, folder, &request->reports);
    if (resources && !request->resource_file) {
        request->resource_file = path_from(arena, folder, resources);
    }
    if (!request->shuffle.on && preset_flag(preset, "execution.scheduleRandom")) {
        request->shuffle = (struct shuffle){true, (uint64_t)(clock_now() * 1e6) % 1000000};
    }
    /* Reports are opened before there is a build folder. */
    const char *junit = preset_text(preset, "output.outputJUnitFile");
    return !junit || request->dry_run ||
           file_make_folders(path_folder(arena, path_from(arena, folder, junit)), err);
}

void preset_note_ignored(struct arena *arena, const struct preset_choice *choice,
                         enum preset_kind kind, ignored_list *ignored) {
    const struct preset *preset = choice->of[kind];
    string_list paths = preset_paths(arena, preset);
    const char *covered = NULL;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name =
            arena_format(arena, "%sPresets.%s", preset_kind_name(kind), paths.items[i]);
        bool is_group = strings_contain(
            STRINGS("output", "filter", "filter.include", "filter.exclude", "execution"),
            paths.items[i]);
        /* The row of an object covers its fields, which follow it. */
        if (is_group || (covered && text_starts_with(name, covered))) {
            continue;
        }
        const struct ctest_row *row = ctest_support_find(CTEST_PRESET, name);
        covered = row ? arena_format(arena, "%s.", name) : covered;
        ctest_support_note(arena, ignored, CTEST_PRESET, name, preset->file);
    }
    if (string_equal(preset_text(preset, "execution.noTestsAction"), "ignore")) {
        ignored_add(arena, ignored, "testPresets.execution.noTestsAction", preset->file,
                    "a `tare ci` of no tests is never green");
    }
}
