/* The driver of `tare ci`: a builder whose stages, the tests among them, are stored as one run. */
#include "drivers/ci/ci.h"

#include "base/shell.h"
#include "drivers/ci/cmake.h"
#include "drivers/ci/gcov.h"
#include "drivers/drivers.h"
#include "os/host.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/cdash/cdash.h"
#include "report/secret.h"
#include "store/load.h"
#include "suites/project/machine.h"

#include <strings.h>
#include <sys/utsname.h>

/** The command that has the same tests, but for the project's own options. */
static string_list test_command(struct ci *ci) {
    struct arena *arena = &ci->driver->arena;
    const struct build_settings *settings = &ci->builder.project.settings;
    const struct project *project = &ci->builder.project;
    const struct preset *preset = ci->builder.presets.of[PRESET_TEST];
    const char *configuration = cmake_built_type(arena, project);
    string_list words = STRINGS_NEW(arena, ci->builder.request.spelling.program);
    if (preset) {
        STRINGS_ADD(arena, &words, "ci", project->file ? project->file : project->source,
                    "--stages=test", "--test-preset", preset->name,
                    settings->presets_file ? "--presets-file" : NULL, settings->presets_file,
                    "--build-dir");
        configuration = cmake_configuration(arena, project);
    } else {
        STRINGS_ADD(arena, &words, "run", project->file, project->file ? "--build-dir" : NULL);
    }
    STRINGS_ADD(arena, &words, settings->folder, configuration ? "-C" : NULL, configuration);
    strings_extend(arena, &words, ci->builder.request.spelling.options[TOPIC_HOW_TO_RUN]);
    return words;
}

static const char *describe_tests(struct ci *ci) {
    struct arena *arena = &ci->driver->arena;
    const struct request *request = &ci->builder.request;
    string_list words = test_command(ci);
    strings_extend(arena, &words, request->spelling.options[TOPIC_SELECTION]);
    if (ci->builder.project.file && request->project_words.count) {
        LIST_PUSH(arena, &words, "--");
        strings_extend(arena, &words, request->project_words);
    }
    return shell_line(arena, words);
}

/* The tests of another configuration would be those of an old build, or of none. */
static bool choose_configuration(struct ci *ci, struct error *err) {
    struct arena *arena = &ci->driver->arena;
    struct project *project = &ci->builder.project;
    const struct preset *preset = ci->builder.presets.of[PRESET_TEST];
    const char *asked = preset_text(preset, "configuration");
    const char *built = cmake_built_type(arena, project);
    ignored_list ignored = {0};
    project->settings.configuration = built;
    if (asked && built && strcasecmp(asked, built) != 0) {
        ignored_add(arena, &ignored, "testPresets.configuration", preset->file,
                    arena_format(arena, "the tests are those of the build, which is %s", built));
    }
    return driver_ignore(ci->driver, &ci->builder.request, ignored, err);
}

static bool choose_tests(struct ci *ci, const struct recording *resumed, struct error *err) {
    struct project *project = &ci->builder.project;
    string_list usual = project->environment;
    project->environment =
        preset_environment(&ci->driver->arena, &ci->builder.presets, PRESET_TEST, project);
    ci->tests.project = project;
    bool ok = choose_configuration(ci, err) &&
              test_set_choose(&ci->tests, ci->driver, &ci->builder.request, resumed, err);
    project->environment = usual;
    return ok;
}

bool ci_plan_tests(struct ci *ci, const struct recording *resumed, struct error *err) {
    const struct request *request = &ci->builder.request;
    struct work *work = &ci->execution.work;
    if (!choose_tests(ci, resumed, err) ||
        !execution_init(&ci->execution, ci->driver, request, &ci->tests, err)) {
        return false;
    }
    work->rerun = shell_line(&ci->driver->arena, test_command(ci));
    work->rerun_project = ci->builder.project.file ? request->project_words : (string_list){0};
    return live_run_plan(&ci->live, &ci->execution, err);
}

static bool plan_anew(struct ci *ci, struct error *err) {
    /* Shards may share the build folder, and a resumed run keeps the counts of its first part. */
    bool counts_anew = ci->builder.project.settings.coverage && !ci->builder.request.shard.text;
    if (!ci_plan_tests(ci, NULL, err) || (counts_anew && !gcov_reset(&ci->builder.pipeline, err))) {
        return false;
    }
    stream_emit(&ci->live.stream, (struct event){.kind = EVENT_PLANNED});
    return true;
}

static void run_tests(void *context, struct stage *stage) {
    struct ci *ci = context;
    const struct run *run = &ci->live.stream.run;
    struct error err;
    if (!ci->resumes_tests && !plan_anew(ci, &err)) {
        pipeline_settle(&ci->builder.pipeline, stage, STATUS_ERROR, err.message);
        return;
    }
    execution_run(&ci->execution, &ci->live.stream);
    if (run->failures || run->problems.count || (run->fail_on_missing && run->missing.count)) {
        pipeline_settle(&ci->builder.pipeline, stage, STATUS_FAIL,
                        run->failures ? arena_format(&ci->driver->arena, "%zu of %zu failed",
                                                     run->failures, run->tests.count)
                        : run->problems.count ? run->problems.items[0]
                                              : "tests of the baseline are missing");
    }
}

static bool describe_build(struct ci *ci, const char **url, struct error *err) {
    struct arena *arena = &ci->driver->arena;
    const struct project *project = &ci->builder.project;
    const struct build_settings *settings = &project->settings;
    struct cdash_config config = {0};
    struct utsname system = {0};
    uname(&system);
    bool needs_config = ci->builder.wanted[STAGE_SUBMIT] || settings->group;
    if (!cdash_read_config(arena, project->source, settings->folder, &config, err) &&
        needs_config) {
        return false;
    }
    *url = settings->cdash ? settings->cdash : config.url;
    const struct build *earlier = &ci->driver->continued.run.build;
    ci->build = (struct build){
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
    if (!*url && config.unsure && ci->builder.wanted[STAGE_SUBMIT] && !earlier->folder) {
        return FAIL(err, "%s: only CMake can work out this address; give it with --submit=URL",
                    config.unsure);
    }
    if (earlier->folder) {
        ci->build = *earlier;
        *url = ci->builder.request.build.cdash || !ci->build.cdash ||
                       (*url && strcmp(cdash_hide_secrets(arena, *url), ci->build.cdash) == 0)
                   ? *url
                   : ci->build.cdash;
        return true;
    }
    ci->build.stamp = cdash_stamp(arena, time(NULL), settings->group, ci->build.nightly_start, err);
    return ci->build.stamp != NULL;
}

/* `last` must not come to mean the run that is about to be stored. */
static bool pin_baseline(struct driver *driver, const char **word, struct error *err) {
    struct recording baseline = {0};
    bool ok = load_reference(driver->store, *word, &baseline, err) || FAIL_AT(err, "--baseline");
    if (ok && baseline.run.folder && !path_exists(*word)) {
        *word = arena_string(&driver->arena, baseline.run.folder);
    }
    recording_destroy(&baseline);
    return ok;
}

/** All that can fail before there is a run to store. */
static bool prepare(struct ci *ci, struct error *err) {
    struct builder *builder = &ci->builder;
    struct build_settings *settings = &builder->project.settings;
    struct request *request = &builder->request;
    if (!describe_build(ci, &settings->cdash, err) || !builder_check(builder, err)) {
        return false;
    }
    struct cdash_request submission = {.url = settings->cdash, .token_file = settings->token_file};
    return (request->dry_run ||
            ((!request->baseline || pin_baseline(ci->driver, &request->baseline, err)) &&
             (!builder->wanted[STAGE_SUBMIT] || cdash_check(&submission, err)))) &&
           (!interrupt_signal() || FAIL(err, "interrupted"));
}

static void generate(struct builder *builder) {
    struct driver *driver = builder->driver;
    struct reader_options options = test_set_reader(driver, &builder->request);
    const char *report = NULL;
    struct error err;
    if (!builder->project.file) {
        driver_fail(driver, "--generate writes the tests of a tare.lua, and there is none");
    } else if (project_generate(&builder->project, &driver->arena, &options, &report, &err)) {
        buffer_add(&driver->text, report);
    } else {
        driver_fail(driver, err.message);
    }
}

static bool execute(struct ci *ci, struct error *err) {
    struct live_run *live = &ci->live;
    live_run_describe(live, ci->builder.project.source);
    live->stream.run.build = ci->build;
    if (!live_run_open_reports(live, err) || !ci_begin(ci, err)) {
        return false;
    }
    stream_listen(&live->stream, machine_memory_listener(&ci->builder.pipeline.sampler));
    ci_start(ci);
    builder_run(&ci->builder);
    live_run_finish(live);
    return true;
}

/* The tree's Site and BuildName count only where nobody else has chosen. */
static void keep_chosen_names(struct ci *ci) {
    struct driver *driver = ci->driver;
    const struct project *project = &ci->builder.project;
    bool is_named = ci->builder.request.build.name || project->file;
    struct dashboard_settings chosen = {.site = project->settings.site,
                                        .build_name = is_named ? project->settings.name : NULL};
    driver->dashboard.change_id = ci->builder.request.submit.change_id;
    chosen.change_id = machine_pull_request(&driver->arena);
    dashboard_settings_complete(&driver->arena, &driver->dashboard,
                                &driver->continued.run.dashboard);
    dashboard_settings_complete(&driver->arena, &driver->dashboard, &chosen);
}

static bool perform(struct ci *ci, struct error *err) {
    struct builder *builder = &ci->builder;
    if (test_set_give_help(ci->driver, &builder->project)) {
        return true;
    }
    if (builder->project.settings.generate && !builder->request.dry_run) {
        generate(builder);
        return true;
    }
    keep_chosen_names(ci);
    if (!prepare(ci, err)) {
        return false;
    }
    if (builder->request.dry_run) {
        builder_describe(builder, &ci->build, describe_tests(ci), &ci->driver->text);
        return true;
    }
    return execute(ci, err);
}

bool drive_ci(struct driver *driver, const struct request *request, struct error *err) {
    struct ci ci = {
        .driver = driver,
        .builder = {.driver = driver,
                    .request = *request,
                    .earlier = driver->continued.run.stages,
                    .test = run_tests,
                    .context = &ci},
        .live = {.driver = driver, .request = &ci.builder.request},
    };
    bool ok = driver_start(driver, err) && builder_load(&ci.builder, &ci.live.stream, err) &&
              perform(&ci, err);
    execution_destroy(&ci.execution);
    live_run_close(&ci.live);
    test_set_destroy(&ci.tests);
    return ok;
}
