#include "drivers/ci/builder.h"

#include "drivers/ci/cache.h"
#include "drivers/ci/cmake.h"
#include "drivers/ci/configured.h"
#include "drivers/ci/gcov.h"
#include "drivers/ci/update.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "process/keeper/instruments.h"
#include "suites/ctest/settings.h"

#include <stdlib.h>
#include <unistd.h>

static bool make_request(struct builder *builder, struct project_request *request,
                         struct error *err) {
    struct arena *arena = &builder->driver->arena;
    const struct request *asked = &builder->request;
    const char *path = asked->operands.items[0];
    if (!path_exists(path)) {
        return FAIL_ERRNO(err, "cannot read the project %s", path);
    }
    bool is_folder = path_is_folder(path);
    const char *file = project_file_of(arena, path);
    if (!is_folder && !file) {
        return FAIL(err, "%s is neither a source folder nor a .lua file", path);
    }
    *request = (struct project_request){
        .pool = builder->driver->pool,
        .source = path_absolute(arena, is_folder ? path : path_folder(arena, path)),
        .file = file,
        .settings = asked->build,
        .builds = true,
    };
    for (size_t i = 0; i < asked->ci.defines.count; i++) {
        strings_format(arena, &request->words, "-D%s", asked->ci.defines.items[i]);
    }
    strings_extend(arena, &request->words, asked->project_words);
    struct build_settings *build = &request->settings;
    const char *site = getenv("CTEST_SITE");
    build->site = build->site || !site || !site[0] ? build->site : site;
    build->type = build->type ? build->type : asked->suites.configuration;
    build->coverage |= asked->ci.stages.has[STAGE_COVERAGE] || build->least_coverage > 0;
    return true;
}

/* Only the file knows which of its options are paths, so it is read where they were typed. */
static bool read_project(struct builder *builder, const struct project_request *request,
                         struct error *err) {
    struct arena *arena = &builder->driver->arena;
    const char *here = path_absolute(arena, ".");
    bool moved = builder->request.earlier.typed_in && chdir(builder->request.earlier.typed_in) == 0;
    bool ok = project_load(&builder->project, arena, request, err);
    return (!moved || chdir(here) == 0 || FAIL_ERRNO(err, "cannot return to %s", here)) && ok;
}

/* The file may choose the preset, and also asks for the build folder and the compiler that the
 * preset decides. */
static bool load_project(struct builder *builder, struct project_request request,
                         struct error *err) {
    struct arena *arena = &builder->driver->arena;
    struct project *project = &builder->project;
    if (!read_project(builder, &request, err)) {
        return false;
    }
    if (project->help || !preset_is_named(&project->settings)) {
        return project->help || !project->settings.presets_file ||
               FAIL(err, "--presets-file needs a --preset");
    }
    if (!preset_choose(arena, project, &builder->presets, err)) {
        return false;
    }
    const struct preset *preset = builder->presets.of[PRESET_CONFIGURE];
    if (!project->settings.folder) {
        request.settings.folder =
            preset->folder ? preset->folder : path_join(arena, request.source, "build");
    }
    request.settings.preset = project->settings.preset ? request.settings.preset : preset->name;
    strings_extend(arena, &request.preset, preset->environment);
    strings_extend(arena, &request.preset, preset->variables);
    if (!read_project(builder, &request, err)) {
        return false;
    }
    cmake_keep_include(arena, project, preset->variables);
    preset_complete_project(arena, &builder->presets, project);
    return true;
}

static bool has_passed(const struct builder *builder, enum stage_kind kind) {
    const struct stage *stage = stages_find(builder->earlier, kind);
    return stage && !status_fails(stage->result.status);
}

bool builder_step_has_passed(const struct builder *builder, const struct project_step *step) {
    for (size_t i = 0; i < builder->earlier.count; i++) {
        const struct stage *stage = builder->earlier.items[i];
        if (strcmp(stage->name, step->name) == 0) {
            return !status_fails(stage->result.status);
        }
    }
    return false;
}

/** The option that the earlier pass of configuring or building was not made with, or NULL. */
static const char *find_unmet_option(const struct builder *builder, enum stage_kind kind) {
    const struct stage *stage = stages_find(builder->earlier, kind);
    if (!has_passed(builder, kind)) {
        return NULL;
    }
    /* A build warns only of what it compiles. */
    bool may_warn = kind == STAGE_BUILD || stage->warnings || stage->errors;
    if (builder->project.settings.fails_on_warning && !stage->fails_on_warning && may_warn) {
        return "--fail-on-warning";
    }
    const struct earlier_choice *earlier = &builder->request.earlier;
    if (kind == STAGE_BUILD && builder->wanted[STAGE_CONFIGURE] && earlier->has_new_options) {
        return "the new configuration";
    }
    return kind == STAGE_BUILD ? earlier->build_option : NULL;
}

static void choose_stages(struct builder *builder) {
    const struct stage_choice *typed = &builder->request.ci.stages;
    const struct earlier_choice *earlier = &builder->request.earlier;
    bool repeats = typed->is_set && !earlier->finishes;
    bool *wanted = builder->wanted;
    for (enum stage_kind kind = 0; kind < STAGE_KINDS; kind++) {
        /* With other options, the tests have not passed yet. */
        bool is_stale =
            kind >= STAGE_TEST ? earlier->differs : find_unmet_option(builder, kind) != NULL;
        wanted[kind] = (typed->is_set ? typed->has[kind] : kind != STAGE_SUBMIT) &&
                       (repeats || is_stale || !has_passed(builder, kind));
    }
    /* Tests must not pass for a run whose bound on coverage nobody has checked. */
    double least = builder->project.settings.least_coverage;
    const struct stage *counted = stages_find(builder->earlier, STAGE_COVERAGE);
    wanted[STAGE_COVERAGE] |=
        least > 0 && (wanted[STAGE_TEST] ||
                      (stages_find(builder->earlier, STAGE_TEST) && !wanted[STAGE_CONFIGURE] &&
                       !wanted[STAGE_BUILD] && (!counted || counted->least_coverage != least)));
    wanted[STAGE_COVERAGE] &= builder->project.settings.coverage;
    wanted[STAGE_SUBMIT] |=
        builder->request.ci.submits &&
        (!earlier->finishes || wanted[STAGE_TEST] || !has_passed(builder, STAGE_SUBMIT));
    wanted[STAGE_PREPARE] = wanted[STAGE_CONFIGURE];
    /* They follow a success of the whole, so not a build whose tests are yet to come. */
    enum stage_kind last = builder->project.settings.coverage ? STAGE_COVERAGE : STAGE_TEST;
    wanted[STAGE_FOLLOW_UP] = wanted[last] || (!repeats && has_passed(builder, last));
}

bool builder_load(struct builder *builder, struct stream *stream, struct error *err) {
    builder->pipeline = (struct pipeline){.arena = &builder->driver->arena,
                                          .pool = builder->driver->pool,
                                          .stream = stream,
                                          .project = &builder->project};
    struct project_request request;
    if (!make_request(builder, &request, err)) {
        return false;
    }
    bool loaded = load_project(builder, request, err);
    bool only_looks =
        builder->request.dry_run || builder->project.help || builder->project.settings.generate;
    /* The pull may be what mends the file. */
    if (builder->request.ci.pulls && !only_looks && !interrupt_signal()) {
        builder->project = (struct project){0};
        builder->presets = (struct preset_choice){0};
        builder->update = update_run(&builder->pipeline, request.source, true);
        loaded = make_request(builder, &request, err) && load_project(builder, request, err);
    }
    choose_stages(builder);
    return loaded;
}

static bool check_source(struct builder *builder, struct error *err) {
    struct arena *arena = &builder->driver->arena;
    const char *source = builder->project.source;
    const char *advice = builder->project.file ? "; `--stages test` runs only its tests"
                         : path_exists(path_join(arena, source, "CMakeCache.txt"))
                             ? "; it is a build folder, whose tests `tare run` runs"
                             : "";
    return (path_exists(path_join(arena, source, "CMakeLists.txt")) ||
            FAIL(err, "there is no CMakeLists.txt in %s%s", source, advice)) &&
           cache_check_owner(arena, &builder->project, err);
}

/* Without this, options that never reached CMake would name a green run. A continued run has its
 * own record to go by, since a project file may find other things on another node. */
static bool check_configured(struct builder *builder, struct error *err) {
    struct arena *arena = &builder->driver->arena;
    struct project *project = &builder->project;
    const bool *wanted = builder->wanted;
    const char *folder = project->settings.folder;
    const struct stage *earlier = stages_find(builder->earlier, STAGE_CONFIGURE);
    if (!(wanted[STAGE_BUILD] || wanted[STAGE_TEST] || wanted[STAGE_COVERAGE]) ||
        (earlier && stage_fails_run(earlier) && !earlier->only_warned)) {
        return true;
    }
    if (!ctest_read_cache(arena, folder, "CMAKE_HOME_DIRECTORY")) {
        return !path_exists(path_join(arena, project->source, "CMakeLists.txt")) ||
               FAIL(err, "%s is not configured; add the stages configure and build", folder);
    }
    return (!earlier || configured_check_same(arena, project, earlier->result.command, err)) &&
           ((earlier && !builder->request.earlier.has_new_options) ||
            configured_check_options(arena, project, err));
}

/* Neither may pass because there was nothing to judge. */
static bool check_gates(struct builder *builder, struct error *err) {
    const struct build_settings *settings = &builder->project.settings;
    const bool *wanted = builder->wanted;
    const struct stage *built = stages_find(builder->earlier, STAGE_BUILD);
    bool only_configures =
        wanted[STAGE_CONFIGURE] && !wanted[STAGE_TEST] && !wanted[STAGE_COVERAGE];
    if (settings->fails_on_warning && !wanted[STAGE_BUILD] && !only_configures &&
        !(built && built->fails_on_warning)) {
        return FAIL(err, "--fail-on-warning has no build to judge; add the stage build");
    }
    if (settings->least_coverage > 0 && !settings->coverage) {
        return FAIL(err, "--min-coverage: %s turns coverage off", builder->project.file);
    }
    if (settings->least_coverage > 0 && !wanted[STAGE_COVERAGE] &&
        (wanted[STAGE_CONFIGURE] || wanted[STAGE_BUILD])) {
        LIST_PUSH(&builder->driver->arena, &builder->project.notes,
                  "--min-coverage is not judged until this run is continued with its tests");
    }
    return true;
}

static bool check_options_met(const struct builder *builder, struct error *err) {
    for (enum stage_kind kind = STAGE_CONFIGURE; kind <= STAGE_BUILD; kind++) {
        const char *option = builder->wanted[kind] ? NULL : find_unmet_option(builder, kind);
        if (option) {
            return FAIL(err, "%s: the run's [%s] was made without this; add the stage %s", option,
                        stage_kind_name(kind), stage_kind_name(kind));
        }
    }
    return true;
}

/* Jobs often share one command line and differ in their stages, so these are no errors. */
static void note_unused_options(struct builder *builder) {
    struct arena *arena = &builder->driver->arena;
    struct project *project = &builder->project;
    const struct build_settings *asked = &builder->request.build;
    if (asked->targets.count && !builder->wanted[STAGE_BUILD] && builder->wanted[STAGE_TEST] &&
        !stages_find(builder->earlier, STAGE_BUILD)) {
        LIST_PUSH(arena, &project->notes, "--target has no effect without the stage build");
    }
    if (strings_contain(project->settings.cmake_words, "--fresh") &&
        !builder->wanted[STAGE_CONFIGURE] &&
        (builder->request.earlier.has_new_options ||
         !stages_find(builder->earlier, STAGE_CONFIGURE))) {
        LIST_PUSH(arena, &project->notes, "--fresh has no effect without the stage configure");
    }
}

static bool apply_presets(struct builder *builder, struct error *err) {
    struct arena *arena = &builder->driver->arena;
    const struct preset_choice *presets = &builder->presets;
    static const enum stage_kind stages[PRESET_KINDS] = {STAGE_CONFIGURE, STAGE_BUILD, STAGE_TEST};
    ignored_list ignored = {0};
    for (enum preset_kind kind = 0; kind < PRESET_KINDS; kind++) {
        if (builder->wanted[stages[kind]]) {
            preset_note_ignored(arena, presets, kind, &ignored);
            strings_extend(arena, &builder->project.notes, presets->passed_over[kind]);
        }
    }
    return driver_ignore(builder->driver, &builder->request, ignored, err) &&
           (!builder->wanted[STAGE_TEST] ||
            preset_complete_request(builder->driver, presets, &builder->project, &builder->request,
                                    err));
}

bool builder_check(struct builder *builder, struct error *err) {
    const struct project *project = &builder->project;
    const bool *wanted = builder->wanted;
    note_unused_options(builder);
    builder->request.build = project->settings;
    builder->request.suites.configuration = cmake_configuration(&builder->driver->arena, project);
    if (!check_gates(builder, err) || !apply_presets(builder, err)) {
        return false;
    }
    return builder->request.dry_run ||
           ((wanted[STAGE_CONFIGURE] ? check_source : check_configured)(builder, err) &&
            check_options_met(builder, err) &&
            (!(wanted[STAGE_CONFIGURE] || wanted[STAGE_BUILD]) ||
             cmake_check_programs(project, err)) &&
            (!wanted[STAGE_TEST] || instruments_check(&project->settings.instruments, err)) &&
            gcov_check_patterns(project, err));
}
