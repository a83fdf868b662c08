/* `tare bench` */
#include "cli/command.h"
#include "drivers/bench/job.h"
#include "engine/hooks.h"
#include "os/clock.h"
#include "os/interrupt.h"

#include <unistd.h>

static const char USAGE[] =
    "Usage: tare bench [OPTIONS] OLD NEW\n"
    "       tare bench [OPTIONS] --commands 'OLD' 'NEW'\n"
    "       tare bench [OPTIONS] --against GIT_REF [SOURCE] [-- PROJECT-OPTIONS]\n"
    "       tare bench [OPTIONS] --base-tool OLD --tool NEW [PATH]\n"
    "Runs two builds of a suite in turns, and says which tests got slower. It exits\n"
    "with 1 if one did, or if a test fails in NEW.\n";

/** Reads the suites, and makes NEW's session one of both sides' tests. */
static bool plan(struct bench_job *job, struct error *err) {
    struct session *new = &job->sides[SIDE_NEW].session;
    if (!bench_sides_read(job, err)) {
        return false;
    }
    job->new_tests = new->graph.tests;
    job->pairing =
        pairing_make(&job->session.arena, &job->sides[SIDE_OLD].session.graph, &new->graph);
    graph_destroy(&new->graph);
    if (!graph_init(&new->graph, job->pairing.planned, err)) {
        return FAIL_AT(err, "OLD and NEW order their tests in ways that do not go together");
    }
    /* Described already, so that git is not asked again. */
    job->sides[SIDE_NEW].runner.stream.run.cwd = ".";
    return runner_prepare(&job->sides[SIDE_NEW].runner, err);
}

static void announce_plan(struct bench_job *job) {
    struct run *run = &job->runner.stream.run;
    run->tests = test_ids(&job->session.arena, job->pairing.planned);
    run->selection = job->session.settings.common.arguments.selection;
    run->jobs = 1;
    for (size_t i = 0; i < job->pairing.planned.count; i++) {
        const struct test *const *tests = job->pairing.entries[i].tests;
        LIST_PUSH(&job->session.arena, &run->test_suites,
                  tests[tests[SIDE_NEW] ? SIDE_NEW : SIDE_OLD]->suite->name);
    }
    for (enum side side = 0; side < SIDES; side++) {
        job->settings.terms.only_in[side] = job->pairing.only_in[side];
    }
    stream_emit(&job->runner.stream, (struct event){.kind = EVENT_PLANNED});
}

static void run_rounds(struct bench_job *job) {
    struct runner *engine = &job->sides[SIDE_NEW].runner;
    struct policy *policy = &engine->session->settings.policy;
    engine->work.attempts = job->rounds.attempts;
    engine->work.may_lack_gpu = true;
    policy->keep_output = false;
    policy->times_gpu = metrics_need_gpu(job->settings.metrics);
    engine->stream.run.folder = job->runner.stream.run.folder;

    stream_listen(&engine->stream, rounds_listener(&job->rounds));
    while (rounds_next(&job->rounds)) {
        runner_run_tests(engine);
    }
}

static void compare(struct bench_job *job) {
    struct stream *stream = &job->runner.stream;
    struct hooks hooks = {.pool = job->session.pool, .stream = stream};
    uint64_t seed = (uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 32;
    announce_plan(job);
    bool is_ready = hooks_run_before(&hooks, job->sides[SIDE_OLD].session.graph.tests) &&
                    hooks_run_before(&hooks, job->new_tests);
    rounds_init(&job->rounds, stream, &job->pairing, job->settings.metrics, seed);
    if (is_ready) {
        run_rounds(job);
    }
    rounds_finish(&job->rounds, is_ready || interrupt_signal() ? "the run ended first"
                                                               : "a pre-test command failed");
    hooks_run_after(&hooks);
}

static void execute(struct bench_job *job) {
    struct stream *stream = &job->runner.stream;
    double start = clock_now();
    struct error err;
    runner_start(&job->runner);
    if (!job->settings.against || bench_against_build(job)) {
        if (!job->settings.against || plan(job, &err)) {
            compare(job);
        } else {
            stream_say(stream, EVENT_PROBLEM, "%s", err.message);
        }
    }
    stream->run.seconds = number_round_seconds(clock_now() - start);
    stream->run.signal = interrupt_signal();
    stream_emit(stream, (struct event){.kind = EVENT_RUN_FINISHED});
}

/** All that can fail before there is a run to store. */
static bool prepare(struct bench_job *job, struct error *err) {
    struct session *session = &job->session;
    if (!bench_settings_complete(&job->settings, &session->arena, err)) {
        return false;
    }
    command_warn_all(job->settings.warnings);
    session->settings = job->settings.ci.run;
    if (!session_start(session, err)) {
        return false;
    }
    bench_sides_init(job);
    if (!(job->settings.against ? bench_against_prepare : plan)(job, err)) {
        return false;
    }
    const struct ci_job *new = &job->sides[SIDE_NEW];
    runner_describe(&job->runner, job->settings.against
                                      ? new->project.source
                                      : new->session.catalog.suites.items[0]->source);
    /* It is of no one suite, so --rerun-failed never takes it for a run of either. */
    job->runner.stream.run.suites = (string_list){0};
    job->runner.stream.run.bench = &job->settings.terms;
    return true;
}

static int perform(struct bench_job *job) {
    struct reports reports = {0};
    struct error err;
    int code = 0;
    if (prepare(job, &err) &&
        reports_open(&reports, &job->session.settings.common.reports, job->session.store, &err) &&
        runner_begin(&job->runner, &err)) {
        reports_listen(&reports, &job->runner.stream);
        execute(job);
        code = command_conclude(&job->runner.stream);
    } else {
        const struct session *old = &job->sides[SIDE_OLD].session;
        code =
            session_fail(old->project && old->project->help ? old : &job->sides[SIDE_NEW].session,
                         &job->settings.ci.run.common, &err);
    }
    reports_close(&reports);
    return code;
}

int command_bench(const char *program, string_list words) {
    struct bench_job job = {.settings = bench_settings_defaults(),
                            .session = {.program = program, .words = words}};
    struct arena *arena = &job.session.arena;
    int code = EXIT_ALL_WELL;
    job.runner = (struct runner){.session = &job.session, .command = "bench"};
    if (common_parse(arena, USAGE, bench_settings_options(arena, words), words,
                     &job.settings.ci.run.common, &code)) {
        code = perform(&job);
    }
    rounds_destroy(&job.rounds);
    bench_sides_destroy(&job);
    runner_destroy(&job.runner);
    checkout_close(&job.checkout);
    return session_close(&job.session, code);
}
