/* Takes a build through its stages, in their order. */
#include "base/escape.h"
#include "base/number.h"
#include "base/shell.h"
#include "drivers/ci/cmake.h"
#include "drivers/ci/gcov.h"
#include "drivers/ci/job.h"
#include "drivers/ci/lcov.h"
#include "drivers/ci/update.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/cdash/cdash.h"
#include "store/load.h"

static const char *lcov_path(struct ci_job *job) {
    struct arena *arena = &job->session.arena;
    return job->settings.lcov ? path_absolute(arena, job->settings.lcov)
                              : path_join(arena, job->project.settings.folder, "coverage.info");
}

static const char *quote(struct arena *arena, string_list command) {
    struct buffer line = {0};
    shell_quote_all(&line, command);
    return buffer_finish(&line, arena);
}

/** The `tare run` that has the same tests, but for the project's own options. */
static string_list test_command(struct ci_job *job) {
    struct arena *arena = &job->session.arena;
    const struct build_settings *settings = &job->project.settings;
    const char *configuration = cmake_configuration(arena, &job->project);
    string_list words = pipeline_words(arena, job->session.program, "run", NULL);
    if (job->project_file) {
        strings_extend(arena, &words,
                       pipeline_words(arena, job->project_file, "--build-dir", NULL));
    }
    strings_extend(
        arena, &words,
        pipeline_words(arena, settings->folder, configuration ? "-C" : NULL, configuration, NULL));
    strings_extend(arena, &words, job->session.settings.common.arguments.how_to_run);
    return words;
}

static const char *describe_tests(struct ci_job *job) {
    struct arena *arena = &job->session.arena;
    const struct arguments *arguments = &job->session.settings.common.arguments;
    string_list words = test_command(job);
    strings_extend(arena, &words, arguments->selection);
    if (job->project_file && arguments->project.count) {
        LIST_PUSH(arena, &words, "--");
        strings_extend(arena, &words, arguments->project);
    }
    return quote(arena, words);
}

static bool plan_tests(struct ci_job *job, struct error *err) {
    struct session *session = &job->session;
    session->settings.reader.configuration = cmake_configuration(&session->arena, &job->project);
    /* Shards may share the build folder, and a resumed run keeps the counts of its first part. */
    bool counts_anew = job->project.settings.coverage && !session->settings.shard.text;
    if (!session_choose(session, err) || !runner_prepare(&job->runner, err) ||
        (counts_anew && !gcov_reset(&job->pipeline, err))) {
        return false;
    }
    stream_emit(&job->runner.stream, (struct event){.kind = EVENT_PLANNED});
    return true;
}

static void run_tests(struct ci_job *job, struct stage *stage) {
    const struct run *run = &job->runner.stream.run;
    struct error err;
    if (!job->session.resumes && !plan_tests(job, &err)) {
        pipeline_settle(&job->pipeline, stage, STATUS_ERROR, err.message);
        return;
    }
    struct work *work = &job->runner.work;
    work->rerun = quote(&job->session.arena, test_command(job));
    work->rerun_project = job->project_file ? work->rerun_project : (string_list){0};
    runner_run_tests(&job->runner);
    if (run->failures || run->problems.count || (run->fail_on_missing && run->missing.count)) {
        pipeline_settle(&job->pipeline, stage, STATUS_FAIL,
                        run->failures ? arena_format(&job->session.arena, "%zu of %zu failed",
                                                     run->failures, run->tests.count)
                        : run->problems.count ? run->problems.items[0]
                                              : "tests of the baseline are missing");
    }
}

/* A shard leaves the counts of coverage alone, and must not find those of an earlier day. */
static void build(struct ci_job *job, struct stage *stage) {
    struct error err;
    cmake_build(&job->pipeline, stage);
    if (stage->result.status == STATUS_PASS && job->project.settings.coverage &&
        !gcov_reset(&job->pipeline, &err)) {
        pipeline_settle(&job->pipeline, stage, STATUS_ERROR, err.message);
    }
}

static void pass_note(void *stream, const char *text) {
    stream_say(stream, EVENT_NOTE, "%s", text);
}

/* What is sent is what the log holds, just as `tare submit` would send it later. */
static void submit(struct ci_job *job, struct stage *stage) {
    struct arena *arena = &job->session.arena;
    struct stream *stream = &job->runner.stream;
    struct cdash_request request = {.url = job->project.settings.cdash,
                                    .token_file = job->project.settings.token_file,
                                    .note = pass_note,
                                    .context = stream};
    struct recording recording = {.with_output = true};
    struct error err;
    pipeline_show(&job->pipeline, stage, slice_of(""));
    bool ok = load_log(stream->run.folder, &recording, &err);
    recording.run.incomplete = false;
    recording.run.signal = 0;
    recording.run.seconds = stream->run.seconds;
    if (!ok || !cdash_submit(arena, &recording, &request, &stage->result.reason, &err)) {
        const char *file = request.token_file;
        string_list later = pipeline_words(arena, "tare", "submit", stream->run.id,
                                           file ? "--token-file" : NULL, file, NULL);
        pipeline_settle(&job->pipeline, stage, STATUS_ERROR,
                        arena_format(arena, "%s\nThe run is stored: `%s` sends it later.",
                                     err.message, quote(arena, later)));
    }
    recording_destroy(&recording);
}

/** Why a stage of that kind cannot start, or NULL. Coverage does not mind failed tests, and a
 *  failure is submitted like a success. */
static const char *find_obstacle(struct ci_job *job, enum stage_kind kind) {
    const struct stream *stream = &job->runner.stream;
    if (interrupt_signal() || stream->broken) {
        return interrupt_signal() ? "the run was interrupted" : "results could not be written";
    }
    for (size_t i = 0; kind != STAGE_SUBMIT && i < stream->run.stages.count; i++) {
        const struct stage *stage = stream->run.stages.items[i];
        bool matters = kind == STAGE_FOLLOW_UP || kind == STAGE_PREPARE
                           ? stage->kind < kind
                           : stage->kind < kind && stage->kind < STAGE_TEST;
        if (matters && stage_fails_run(stage)) {
            return arena_format(&job->session.arena, "[%s] did not succeed", stage->name);
        }
    }
    return NULL;
}

static void attach_project_files(struct ci_job *job, struct stage *stage) {
    for (enum stage_kind later = stage->kind + 1; later < STAGE_SUBMIT; later++) {
        if (job->wanted[later]) {
            return;
        }
    }
    attachment_list files = job->project.attachments;
    for (size_t i = 0; stage->kind < STAGE_SUBMIT && i < files.count; i++) {
        struct error err;
        if (!pipeline_attach(&job->pipeline, stage, files.items[i], &err)) {
            stream_say(&job->runner.stream, EVENT_NOTE, "not attached: %s", err.message);
        }
    }
}

static void run_stage(struct ci_job *job, enum stage_kind kind) {
    struct pipeline *pipeline = &job->pipeline;
    struct stage *stage = pipeline_begin(pipeline, kind, NULL);
    const char *obstacle = find_obstacle(job, kind);
    if (kind == STAGE_COVERAGE) {
        lcov_forget(lcov_path(job));
    }
    if (obstacle) {
        pipeline_settle(pipeline, stage, STATUS_NOT_RUN, obstacle);
    } else if (kind == STAGE_CONFIGURE) {
        cmake_configure(pipeline, stage);
    } else if (kind == STAGE_BUILD) {
        build(job, stage);
    } else if (kind == STAGE_TEST) {
        run_tests(job, stage);
    } else if (kind == STAGE_COVERAGE) {
        gcov_collect(pipeline, stage, lcov_path(job));
    } else {
        submit(job, stage);
    }
    if (!obstacle) {
        pipeline_end(pipeline, stage);
    }
    attach_project_files(job, stage);
    pipeline_emit(pipeline, stage);
}

/* Steps after a failure are not wanted at all, so they leave no trace. */
static void run_steps(struct ci_job *job, enum stage_kind kind, project_step_list steps) {
    for (size_t i = 0; i < steps.count && !find_obstacle(job, kind); i++) {
        const struct project_step *step = &steps.items[i];
        struct stage *stage = pipeline_begin(&job->pipeline, kind, step->name);
        stage->optional = step->optional;
        pipeline_run(&job->pipeline, stage, step->step, step->timeout);
        pipeline_end(&job->pipeline, stage);
        pipeline_emit(&job->pipeline, stage);
        if (stage_fails_run(stage)) {
            return;
        }
    }
}

void ci_stages_run(struct ci_job *job) {
    struct run *run = &job->runner.stream.run;
    const struct project *project = &job->project;
    double start = clock_now() - run->seconds;
    for (size_t i = 0; i < project->notes.count; i++) {
        stream_say(&job->runner.stream, EVENT_NOTE, "%s", project->notes.items[i]);
    }
    for (enum stage_kind kind = 0; kind < STAGE_KINDS; kind++) {
        if (!job->wanted[kind]) {
            continue;
        }
        if (kind == STAGE_UPDATE) {
            pipeline_emit(&job->pipeline, job->update
                                              ? job->update
                                              : update_run(&job->pipeline, project->source, false));
        } else if (kind == STAGE_PREPARE || kind == STAGE_FOLLOW_UP) {
            run_steps(job, kind, kind == STAGE_PREPARE ? project->before : project->after);
        } else {
            run_stage(job, kind);
        }
        run->seconds = number_round_seconds(clock_now() - start);
    }
    run->signal = interrupt_signal();
}

static void describe_line(struct buffer *text, const char *label, const char *value) {
    size_t start = text->length;
    escape_line(text, slice_of(label));
    buffer_format(text, ": %*s", text->length - start < 10 ? (int)(10 - (text->length - start)) : 0,
                  "");
    escape_line(text, slice_of(value));
    buffer_put(text, '\n');
}

static const char *describe_stage(struct ci_job *job, enum stage_kind kind) {
    struct arena *arena = &job->session.arena;
    const struct project *project = &job->project;
    switch (kind) {
    case STAGE_UPDATE:
        return job->settings.pulls ? quote(arena, update_command(arena)) : "git rev-parse HEAD";
    case STAGE_CONFIGURE:
        return quote(arena, cmake_configure_command(arena, project));
    case STAGE_BUILD:
        return quote(arena, cmake_build_command(arena, project));
    case STAGE_TEST:
        return describe_tests(job);
    case STAGE_COVERAGE:
        return arena_format(arena, "%s OBJECT.gcno..., into %s",
                            quote(arena, gcov_command(arena, project)), lcov_path(job));
    default:
        return project->settings.cdash
                   ? arena_format(arena, "PUT %s",
                                  cdash_hide_secrets(arena, project->settings.cdash))
                   : "there is no address";
    }
}

void ci_stages_describe(struct ci_job *job, struct buffer *text) {
    const struct project *project = &job->project;
    describe_line(text, "build name", job->build.name);
    describe_line(text, "site", job->build.site);
    describe_line(text, "stamp", job->build.stamp);
    for (size_t i = 0; i < project->notes.count; i++) {
        describe_line(text, "note", project->notes.items[i]);
    }
    if (project->environment.count) {
        describe_line(text, "env", quote(&job->session.arena, project->environment));
    }
    for (enum stage_kind kind = 0; kind < STAGE_KINDS; kind++) {
        bool is_own = kind == STAGE_PREPARE || kind == STAGE_FOLLOW_UP;
        project_step_list steps = kind == STAGE_PREPARE ? project->before : project->after;
        for (size_t i = 0; job->wanted[kind] && is_own && i < steps.count; i++) {
            describe_line(text, steps.items[i].name,
                          quote(&job->session.arena, steps.items[i].step.command));
        }
        if (job->wanted[kind] && !is_own) {
            describe_line(text, stage_kind_name(kind), describe_stage(job, kind));
        }
    }
}
