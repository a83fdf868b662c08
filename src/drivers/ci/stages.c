/* The builder's stages, in their order. */
#include "base/escape.h"
#include "drivers/ci/builder.h"
#include "drivers/ci/cmake.h"
#include "drivers/ci/gcov.h"
#include "drivers/ci/kept_sources.h"
#include "drivers/ci/lcov.h"
#include "drivers/ci/update.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/cdash/cdash.h"
#include "store/load.h"

#include "base/shell.h"

static const char *lcov_path(struct builder *builder) {
    struct arena *arena = &builder->driver->arena;
    return builder->request.ci.lcov
               ? path_absolute(arena, builder->request.ci.lcov)
               : path_join(arena, builder->project.settings.folder, "coverage.info");
}

/* A shard leaves the counts of coverage alone, and must not find those of an earlier day. */
static void build(struct builder *builder, struct stage *stage) {
    struct error err;
    struct project *project = &builder->project;
    string_list usual = project->environment;
    project->environment =
        preset_environment(&builder->driver->arena, &builder->presets, PRESET_BUILD, project);
    cmake_build(&builder->pipeline, stage);
    project->environment = usual;
    if ((stage->result.status == STATUS_PASS || stage->only_warned) &&
        builder->project.settings.coverage && !gcov_reset(&builder->pipeline, &err)) {
        pipeline_settle(&builder->pipeline, stage, STATUS_ERROR, err.message);
    }
}

static void count_coverage(struct builder *builder, struct stage *stage) {
    stage->least_coverage = builder->project.settings.least_coverage;
    struct recording baseline = {0};
    const char *word = builder->request.baseline;
    bool compares = word && load_reference(builder->driver->store, word, &baseline, ERROR_IGNORED);
    gcov_collect(&builder->pipeline, stage, lcov_path(builder),
                 compares ? baseline.run.commit : NULL);
    recording_destroy(&baseline);
    if (builder->request.shard.total <= 1) {
        stage_judge_coverage(&builder->driver->arena, stage);
    } else if (stage->least_coverage > 0) {
        stream_say(builder->pipeline.stream, EVENT_NOTE,
                   "--min-coverage is not judged for one shard; `tare show` of all shards does it");
    }
}

static void pass_note(void *stream, const char *text) {
    stream_say(stream, EVENT_NOTE, "%s", text);
}

/* What is sent is what the log holds, just as `tare submit` would send it later. */
static void submit(struct builder *builder, struct stage *stage) {
    struct arena *arena = &builder->driver->arena;
    struct stream *stream = builder->pipeline.stream;
    struct cdash_request request = {.url = builder->project.settings.cdash,
                                    .token_file = builder->project.settings.token_file,
                                    .store = builder->driver->store,
                                    .note = pass_note,
                                    .context = stream};
    struct recording recording = {.with_output = true};
    struct error err;
    pipeline_show(&builder->pipeline, stage, slice_of(""));
    bool ok = load_log(stream->run.folder, &recording, &err);
    recording.run.incomplete = false;
    recording.run.signal = 0;
    recording.run.dashboard = builder->driver->dashboard;
    recording.run.seconds = stream->run.seconds;
    if (!ok || !cdash_submit(arena, &recording, &request, &stage->result.reason, &err)) {
        const char *file = request.token_file;
        string_list later = STRINGS_NEW(arena, "tare", "submit", stream->run.id,
                                        file ? "--token-file" : NULL, file);
        pipeline_settle(&builder->pipeline, stage, STATUS_ERROR,
                        arena_format(arena, "%s\nThe run is stored: `%s` sends it later.",
                                     err.message, shell_line(arena, later)));
    }
    recording_destroy(&recording);
}

/** Why a stage of that kind cannot start, or NULL. Coverage does not mind failed tests, and a
 *  failure is submitted like a success. */
static const char *find_obstacle(struct builder *builder, enum stage_kind kind) {
    const struct stream *stream = builder->pipeline.stream;
    if (interrupt_signal() || stream->broken) {
        return interrupt_signal() ? "the run was interrupted" : "results could not be written";
    }
    for (size_t i = 0; kind != STAGE_SUBMIT && i < stream->run.stages.count; i++) {
        const struct stage *stage = stream->run.stages.items[i];
        bool matters = kind == STAGE_FOLLOW_UP || kind == STAGE_PREPARE
                           ? stage->kind < kind
                           : stage->kind < kind && stage->kind < STAGE_TEST && !stage->only_warned;
        if (matters && stage_fails_run(stage)) {
            return arena_format(&builder->driver->arena, "[%s] did not succeed", stage->name);
        }
    }
    return NULL;
}

static void attach_project_files(struct builder *builder, struct stage *stage) {
    for (enum stage_kind later = stage->kind + 1; later < STAGE_SUBMIT; later++) {
        if (builder->wanted[later]) {
            return;
        }
    }
    attachment_list files = builder->project.attachments;
    for (size_t i = 0; stage->kind < STAGE_SUBMIT && i < files.count; i++) {
        struct error err;
        if (!pipeline_attach(&builder->pipeline, stage, files.items[i], &err)) {
            stream_say(builder->pipeline.stream, EVENT_NOTE, "not attached: %s", err.message);
        }
    }
}

/* Anew for each stage, since an earlier one may write the files. A CTestCustom.cmake that cannot be
 * read must not keep its failure from the dashboard. */
static bool read_settings(struct builder *builder, enum stage_kind kind, struct error *err) {
    struct driver *driver = builder->driver;
    struct arena *arena = &driver->arena;
    struct ctest_settings *settings = &builder->pipeline.settings;
    const char *folder = builder->project.settings.folder;
    *settings = (struct ctest_settings){.configuration = builder->request.suites.configuration};
    if (kind == STAGE_CONFIGURE || kind == STAGE_TEST || !folder) {
        return true;
    }
    if (!(kind == STAGE_SUBMIT ? ctest_settings_read_keys(arena, folder, settings, err)
                               : ctest_settings_read(arena, driver->pool, folder, settings, err))) {
        return false;
    }
    const bool *wanted = builder->wanted;
    ignored_list ignored = {0};
    ctest_settings_note(settings,
                        (builder->request.ci.pulls ? CTEST_PULLING : 0) |
                            (wanted[STAGE_BUILD] ? CTEST_BUILDING : 0) |
                            (wanted[STAGE_TEST] ? CTEST_TESTING : 0) |
                            (wanted[STAGE_COVERAGE] ? CTEST_COVERAGE : 0) |
                            (wanted[STAGE_SUBMIT] ? CTEST_SUBMITTING : 0),
                        &ignored);
    struct dashboard_settings dashboard = ctest_settings_dashboard(settings, &ignored);
    dashboard_settings_complete(arena, &driver->dashboard, &dashboard);
    return driver_ignore(driver, &builder->request, ignored, err);
}

static void run_stage(struct builder *builder, enum stage_kind kind) {
    struct pipeline *pipeline = &builder->pipeline;
    struct stage *stage = pipeline_begin(pipeline, kind, NULL);
    const char *obstacle = find_obstacle(builder, kind);
    struct error err;
    if (kind == STAGE_COVERAGE) {
        lcov_forget(lcov_path(builder));
    }
    if (obstacle) {
        pipeline_settle(pipeline, stage, STATUS_NOT_RUN, obstacle);
    } else if (!read_settings(builder, kind, &err)) {
        pipeline_settle(pipeline, stage, STATUS_ERROR, err.message);
    } else if (kind == STAGE_CONFIGURE) {
        cmake_configure(pipeline, stage);
        builder->request.suites.configuration =
            cmake_configuration(pipeline->arena, pipeline->project);
    } else if (kind == STAGE_BUILD) {
        build(builder, stage);
    } else if (kind == STAGE_TEST) {
        builder->test(builder->context, stage);
    } else if (kind == STAGE_COVERAGE) {
        count_coverage(builder, stage);
    } else {
        submit(builder, stage);
    }
    if (!obstacle) {
        pipeline_end(pipeline, stage);
    }
    kept_sources_attach(pipeline, stage);
    attach_project_files(builder, stage);
    pipeline_emit(pipeline, stage);
}

/* Steps after a failure are not wanted at all, so they leave no trace. */
static void run_steps(struct builder *builder, enum stage_kind kind, project_step_list steps) {
    bool only_finishes =
        kind == STAGE_FOLLOW_UP && !builder->wanted[STAGE_TEST] && !builder->wanted[STAGE_COVERAGE];
    for (size_t i = 0; i < steps.count && !find_obstacle(builder, kind); i++) {
        const struct project_step *step = &steps.items[i];
        if (only_finishes && builder_step_has_passed(builder, step)) {
            continue;
        }
        struct stage *stage = pipeline_begin(&builder->pipeline, kind, step->name);
        stage->optional = step->optional;
        pipeline_run(&builder->pipeline, stage, step->step, step->timeout);
        pipeline_end(&builder->pipeline, stage);
        pipeline_emit(&builder->pipeline, stage);
        if (stage_fails_run(stage)) {
            return;
        }
    }
}

void builder_run(struct builder *builder) {
    struct run *run = &builder->pipeline.stream->run;
    const struct project *project = &builder->project;
    double start = clock_now() - run->seconds;
    for (size_t i = 0; i < project->notes.count; i++) {
        stream_say(builder->pipeline.stream, EVENT_NOTE, "%s", project->notes.items[i]);
    }
    for (enum stage_kind kind = 0; kind < STAGE_KINDS; kind++) {
        if (!builder->wanted[kind]) {
            continue;
        }
        if (kind == STAGE_UPDATE) {
            pipeline_emit(&builder->pipeline,
                          builder->update ? builder->update
                                          : update_run(&builder->pipeline, project->source, false));
        } else if (kind == STAGE_PREPARE || kind == STAGE_FOLLOW_UP) {
            run_steps(builder, kind, kind == STAGE_PREPARE ? project->before : project->after);
        } else {
            run_stage(builder, kind);
        }
        run->seconds = number_round_seconds(clock_now() - start);
    }
    run->signal = interrupt_signal();
}

static void describe_line(struct buffer *text, const char *label, const char *value) {
    struct arena arena = {0};
    size_t start = text->length;
    escape_line(text, slice_of(label));
    buffer_format(text, ": %*s", text->length - start < 10 ? (int)(10 - (text->length - start)) : 0,
                  "");
    escape_line(text, slice_of(cdash_hide_secrets(&arena, value)));
    buffer_put(text, '\n');
    arena_destroy(&arena);
}

static const char *describe_stage(struct builder *builder, enum stage_kind kind) {
    struct arena *arena = &builder->driver->arena;
    const struct project *project = &builder->project;
    switch (kind) {
    case STAGE_UPDATE:
        return builder->request.ci.pulls ? shell_line(arena, update_command(arena))
                                         : "git rev-parse HEAD";
    case STAGE_CONFIGURE:
        return shell_line(arena, cmake_configure_command(arena, project));
    case STAGE_BUILD:
        return shell_line(arena, cmake_build_command(arena, project));
    case STAGE_COVERAGE:
        return arena_format(arena, "%s OBJECT.gcno..., into %s",
                            shell_line(arena, gcov_command(arena, project)), lcov_path(builder));
    default:
        return project->settings.cdash
                   ? arena_format(arena, "PUT %s",
                                  cdash_hide_secrets(arena, project->settings.cdash))
                   : "there is no address";
    }
}

void builder_describe(struct builder *builder, const struct build *build, const char *tests,
                      struct buffer *text) {
    const struct project *project = &builder->project;
    describe_line(text, "build name", build->name);
    describe_line(text, "site", build->site);
    describe_line(text, "stamp", build->stamp);
    for (size_t i = 0; i < project->notes.count; i++) {
        describe_line(text, "note", project->notes.items[i]);
    }
    if (project->environment.count) {
        describe_line(text, "env", shell_line(&builder->driver->arena, project->environment));
    }
    for (enum stage_kind kind = 0; kind < STAGE_KINDS; kind++) {
        bool is_own = kind == STAGE_PREPARE || kind == STAGE_FOLLOW_UP;
        project_step_list steps = kind == STAGE_PREPARE ? project->before : project->after;
        for (size_t i = 0; builder->wanted[kind] && is_own && i < steps.count; i++) {
            describe_line(text, steps.items[i].name,
                          shell_line(&builder->driver->arena, steps.items[i].step.command));
        }
        if (builder->wanted[kind] && !is_own) {
            describe_line(text, stage_kind_name(kind),
                          kind == STAGE_TEST ? tests : describe_stage(builder, kind));
        }
    }
}
