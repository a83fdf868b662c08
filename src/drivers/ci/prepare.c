/* From the command line of `tare ci` to a project, its stages and its build. */
#include "cli/command.h"
#include "drivers/ci/cache.h"
#include "drivers/ci/cmake.h"
#include "drivers/ci/configured.h"
#include "drivers/ci/gcov.h"
#include "drivers/ci/job.h"
#include "drivers/ci/preset.h"
#include "drivers/ci/update.h"
#include "os/host.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "process/keeper/instruments.h"
#include "report/cdash/cdash.h"
#include "store/load.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool make_request(struct ci_job *job, struct project_request *request, struct error *err) {
    struct arena *arena = &job->session.arena;
    const struct ci_settings *settings = &job->settings;
    const struct arguments *arguments = &job->session.settings.common.arguments;
    const char *path = arguments->operands.items[0];
    if (!path_exists(path)) {
        return FAIL_ERRNO(err, "cannot read the project %s", path);
    }
    bool is_folder = path_is_folder(path);
    const char *file = project_file_of(arena, path);
    if (!is_folder && !file) {
        return FAIL(err, "%s is neither a source folder nor a .lua file", path);
    }
    *request = (struct project_request){
        .pool = job->session.pool,
        .source = path_absolute(arena, is_folder ? path : path_folder(arena, path)),
        .file = file,
        .settings = job->session.settings.build,
        .builds = true,
    };
    for (size_t i = 0; i < settings->defines.count; i++) {
        LIST_PUSH(arena, &request->words, arena_format(arena, "-D%s", settings->defines.items[i]));
    }
    strings_extend(arena, &request->words, arguments->project);
    struct build_settings *build = &request->settings;
    const char *site = getenv("CTEST_SITE");
    build->site = build->site || !site || !site[0] ? build->site : site;
    build->cdash = settings->submission.url;
    build->type = build->type ? build->type : job->session.settings.reader.configuration;
    build->coverage |= settings->stages.has[STAGE_COVERAGE];
    job->project_file = request->file;
    return true;
}

/* Only the file knows which of its options are paths, so it is read where they were typed. */
static bool read_project(struct ci_job *job, const struct project_request *request,
                         struct error *err) {
    struct arena *arena = &job->session.arena;
    const char *here = path_absolute(arena, ".");
    bool moved = job->typed_in && chdir(job->typed_in) == 0;
    bool ok = project_load(&job->project, arena, request, err);
    return (!moved || chdir(here) == 0 || FAIL_ERRNO(err, "cannot return to %s", here)) && ok;
}

/* The file may choose the preset, and also asks for the build folder and the compiler that the
 * preset decides. */
static bool load_project(struct ci_job *job, struct project_request request, struct error *err) {
    struct arena *arena = &job->session.arena;
    struct project *project = &job->project;
    if (!read_project(job, &request, err)) {
        return false;
    }
    if (project->help || !project->settings.preset) {
        return true;
    }
    struct preset preset;
    if (!preset_read(&job->pipeline, &preset, err)) {
        return false;
    }
    if (!project->settings.folder) {
        request.settings.folder =
            preset.folder ? preset.folder : path_join(arena, request.source, "build");
    }
    strings_extend(arena, &request.preset, preset.environment);
    strings_extend(arena, &request.preset, preset.variables);
    if (!read_project(job, &request, err)) {
        return false;
    }
    cmake_keep_include(arena, project, preset.variables);
    strings_extend(arena, &preset.environment, project->environment);
    project->environment = preset.environment;
    return true;
}

static bool has_passed(const struct ci_job *job, enum stage_kind kind) {
    const struct stage *stage = stages_find(job->continued.run.stages, kind);
    return stage && !status_fails(stage->result.status);
}

static void choose_stages(struct ci_job *job) {
    const struct ci_settings *settings = &job->settings;
    bool *wanted = job->wanted;
    for (enum stage_kind kind = 0; kind < STAGE_KINDS; kind++) {
        wanted[kind] = settings->stages.is_set ? settings->stages.has[kind]
                                               : kind != STAGE_SUBMIT && !has_passed(job, kind);
    }
    wanted[STAGE_COVERAGE] &= job->project.settings.coverage;
    wanted[STAGE_SUBMIT] |= settings->submission.is_asked;
    wanted[STAGE_PREPARE] = wanted[STAGE_CONFIGURE];
    /* They follow a success of the whole, so not a build whose tests are yet to come. */
    wanted[STAGE_FOLLOW_UP] =
        job->project.settings.coverage ? wanted[STAGE_COVERAGE] : wanted[STAGE_TEST];
}

bool ci_prepare_project(struct ci_job *job, struct error *err) {
    const struct ci_settings *settings = &job->settings;
    struct project_request request;
    if (!make_request(job, &request, err)) {
        return false;
    }
    bool loaded = load_project(job, request, err);
    bool only_looks = settings->dry_run || job->project.help || job->project.settings.generate;
    /* The pull may be what mends the file. */
    if (settings->pulls && !only_looks && !interrupt_signal()) {
        job->project = (struct project){0};
        job->update = update_run(&job->pipeline, request.source, true);
        loaded = make_request(job, &request, err) && load_project(job, request, err);
    }
    choose_stages(job);
    return loaded;
}

static bool describe_build(struct ci_job *job, const char **url, struct error *err) {
    struct arena *arena = &job->session.arena;
    const struct project *project = &job->project;
    const struct build_settings *settings = &project->settings;
    struct cdash_config config = {0};
    struct utsname system = {0};
    uname(&system);
    bool needs_config = job->wanted[STAGE_SUBMIT] || settings->group;
    if (!cdash_read_config(arena, project->source, settings->folder, &config, err) &&
        needs_config) {
        return false;
    }
    *url = settings->cdash ? settings->cdash : config.url;
    job->build = (struct build){
        .name = settings->name,
        .site = settings->site ? settings->site : arena_string(arena, system.nodename),
        .cdash = *url ? cdash_hide_secrets(arena, *url) : NULL,
        .nightly_start = settings->nightly_start ? settings->nightly_start : config.nightly_start,
        .source = project->source,
        .folder = settings->folder,
        .compiler = project->compiler,
        .compiler_version = project->compiler_version,
        .system = arena_string(arena, system.sysname),
        .release = arena_string(arena, system.release),
        .machine = arena_string(arena, system.machine),
        .cpus = host_cpu_count(),
        .memory = host_memory_total(),
        .most_passed_output = settings->most_passed_output,
    };
    if (!*url && config.unsure && job->wanted[STAGE_SUBMIT] && !job->continued.run.build) {
        return FAIL(err, "%s: only CMake can work out this address; give it with --submit=URL",
                    config.unsure);
    }
    if (job->continued.run.build) {
        job->build = *job->continued.run.build;
        *url = job->settings.submission.url || !job->build.cdash ||
                       (*url && strcmp(cdash_hide_secrets(arena, *url), job->build.cdash) == 0)
                   ? *url
                   : job->build.cdash;
        return true;
    }
    job->build.stamp =
        cdash_stamp(arena, time(NULL), settings->group ? settings->group : CDASH_GROUPS[0],
                    job->build.nightly_start, err);
    return job->build.stamp != NULL;
}

/* `last` must not come to mean the run that is about to be stored. */
static bool pin_baseline(struct session *session, struct error *err) {
    const char **word = &session->settings.baseline;
    struct recording baseline = {0};
    bool ok = load_reference(session->store, *word, &baseline, err) || FAIL_AT(err, "--baseline");
    if (ok && baseline.run.folder && !path_exists(*word)) {
        *word = arena_string(&session->arena, baseline.run.folder);
    }
    recording_destroy(&baseline);
    return ok;
}

static bool check_source(struct ci_job *job, struct error *err) {
    struct arena *arena = &job->session.arena;
    const char *source = job->project.source;
    const char *advice = job->project_file ? "; `--stages test` runs only its tests"
                         : path_exists(path_join(arena, source, "CMakeCache.txt"))
                             ? "; it is a build folder, whose tests `tare run` runs"
                             : "";
    return (path_exists(path_join(arena, source, "CMakeLists.txt")) ||
            FAIL(err, "there is no CMakeLists.txt in %s%s", source, advice)) &&
           cache_check_owner(arena, &job->project, err);
}

/* Without this, options that never reached CMake would name a green run. A continued run has its
 * own record to go by, since a project file may find other things on another node. */
static bool check_configured(struct ci_job *job, struct error *err) {
    struct arena *arena = &job->session.arena;
    struct project *project = &job->project;
    const bool *wanted = job->wanted;
    const char *folder = project->settings.folder;
    const struct stage *earlier = stages_find(job->continued.run.stages, STAGE_CONFIGURE);
    if (!(wanted[STAGE_BUILD] || wanted[STAGE_TEST] || wanted[STAGE_COVERAGE]) ||
        (earlier && stage_fails_run(earlier))) {
        return true;
    }
    if (!cache_value(arena, folder, "CMAKE_HOME_DIRECTORY")) {
        return !path_exists(path_join(arena, project->source, "CMakeLists.txt")) ||
               FAIL(err, "%s is not configured; add the stages configure and build", folder);
    }
    return (!earlier || configured_check_same(arena, project, earlier->result.command, err)) &&
           ((earlier && !job->has_new_options) || configured_check_options(arena, project, err));
}

bool ci_prepare_build(struct ci_job *job, struct error *err) {
    struct session *session = &job->session;
    struct project *project = &job->project;
    const bool *wanted = job->wanted;
    if (!describe_build(job, &project->settings.cdash, err)) {
        return false;
    }
    session->project = project;
    session->settings.build = project->settings;
    session->settings.reader.configuration = cmake_configuration(&session->arena, project);
    if (job->settings.dry_run) {
        return true;
    }
    struct cdash_request request = {.url = project->settings.cdash,
                                    .token_file = project->settings.token_file};
    return (wanted[STAGE_CONFIGURE] ? check_source(job, err) : check_configured(job, err)) &&
           (!(wanted[STAGE_CONFIGURE] || wanted[STAGE_BUILD]) ||
            cmake_check_programs(project, err)) &&
           (!wanted[STAGE_TEST] || instruments_check(&project->settings.instruments, err)) &&
           gcov_check_patterns(project, err) &&
           (!session->settings.baseline || pin_baseline(session, err)) &&
           (!wanted[STAGE_SUBMIT] || cdash_check(&request, err));
}
