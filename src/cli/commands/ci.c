/* `tare ci` */
#include "cli/command.h"
#include "drivers/ci/job.h"
#include "os/interrupt.h"

static const char USAGE[] =
    "Usage: tare ci [OPTIONS] [SOURCE] [-- -DVAR=VALUE... PROJECT-OPTIONS]\n"
    "Configures, builds and tests a CMake project, and stores it all as one run.\n"
    "The options of `tare run` apply too; `tare ci -- --help` lists the project's.\n";

static int print_text(const char *text) {
    struct buffer copy = {0};
    buffer_add(&copy, text);
    return command_print(&copy);
}

static int generate(struct ci_job *job) {
    struct session *session = &job->session;
    const char *report = NULL;
    struct error err;
    session->settings.reader.pool = session->pool;
    if (!job->project_file) {
        return command_fail("--generate writes the tests of a tare.lua, and there is none");
    }
    return project_generate(&job->project, &session->arena, &session->settings.reader, &report,
                            &err)
               ? print_text(report)
               : command_fail(err.message);
}

static int describe(struct ci_job *job) {
    struct buffer text = {0};
    ci_stages_describe(job, &text);
    return command_print(&text);
}

static int refuse(const struct ci_job *job, const char *message) {
    return job->settings.dry_run ? command_fail(message)
                                 : common_refuse(&job->settings.run.common, message);
}

static int execute(struct ci_job *job) {
    struct stream *stream = &job->runner.stream;
    struct reports reports = {0};
    struct error err;
    int code = 0;
    runner_describe(&job->runner, job->project.source);
    stream->run.build = &job->build;
    if (reports_open(&reports, &job->session.settings.common.reports, job->session.store, &err) &&
        ci_continue_begin(job, &err)) {
        reports.context.baseline = &job->runner.baseline;
        reports_listen(&reports, stream);
        stream_listen(stream, gauge_listener(&job->pipeline.gauge));
        ci_continue_replay(job);
        ci_stages_run(job);
        stream_emit(stream, (struct event){.kind = EVENT_RUN_FINISHED});
        code = command_conclude(stream);
    } else {
        code = refuse(job, err.message);
    }
    reports_close(&reports);
    return code;
}

static bool start(struct ci_job *job, struct error *err) {
    struct session *session = &job->session;
    if (!ci_settings_check(&job->settings, err)) {
        return false;
    }
    /* The keepers come first: a continued run may be large. */
    session->pool = pool_open(err);
    if (!session->pool || !ci_continue_load(job, err)) {
        return false;
    }
    session->settings = job->settings.run;
    string_list *operands = &session->settings.common.arguments.operands;
    if (!operands->count) {
        LIST_PUSH(&session->arena, operands, ".");
    }
    job->runner = (struct runner){.session = session, .command = "ci"};
    job->pipeline = (struct pipeline){.arena = &session->arena,
                                      .pool = session->pool,
                                      .stream = &job->runner.stream,
                                      .project = &job->project};
    return session_start(session, err);
}

static int perform(struct ci_job *job) {
    struct error err;
    if (!start(job, &err) || !ci_prepare_project(job, &err)) {
        return refuse(job, err.message);
    }
    if (job->project.help) {
        return print_text(job->project.help);
    }
    if (job->project.settings.generate && !job->settings.dry_run) {
        return generate(job);
    }
    if (!ci_prepare_build(job, &err)) {
        return refuse(job, err.message);
    }
    if (interrupt_signal()) {
        return refuse(job, "interrupted");
    }
    return job->settings.dry_run ? describe(job) : execute(job);
}

int command_ci(const char *program, string_list words) {
    struct ci_job job = {.settings = {.run = settings_defaults()},
                         .session = {.program = program, .words = words}};
    struct arena *arena = &job.session.arena;
    int code = EXIT_ALL_WELL;
    if (common_parse(arena, USAGE, ci_settings_options(arena), words, &job.settings.run.common,
                     &code)) {
        code = perform(&job);
    }
    runner_destroy(&job.runner);
    recording_destroy(&job.continued);
    return session_close(&job.session, code);
}
