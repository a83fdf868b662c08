/* The driver of `tare bench`. */
#include "drivers/bench/counter.h"
#include "drivers/bench/difference.h"
#include "drivers/bench/job.h"
#include "drivers/drivers.h"
#include "engine/hooks.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/interrupt.h"

#include <unistd.h>

static void find_differences(struct bench_job *job) {
    for (size_t i = 0; !job->options->has_commands && i < job->pairing.planned.count; i++) {
        struct pairing_entry *entry = &job->pairing.entries[i];
        if (entry->tests[SIDE_OLD] && entry->tests[SIDE_NEW]) {
            entry->difference =
                difference_describe(&job->driver->arena, entry->tests, job->options->base_tool);
        }
    }
}

/* Only a count is the same beside other tests. */
static unsigned choose_jobs(const struct bench_job *job) {
    const struct bench_options *options = job->options;
    return !job->counter || options->metrics.count > 1 ? 1
           : options->count_jobs                       ? (unsigned)options->count_jobs
                                                       : host_cpu_count();
}

/** Reads the suites, and makes NEW's set one of both sides' tests. */
static bool plan(struct bench_job *job, struct error *err) {
    struct bench_side *new = &job->sides[SIDE_NEW];
    if (!bench_sides_read(job, err)) {
        return false;
    }
    job->new_tests = new->tests.graph.tests;
    job->pairing =
        pairing_make(&job->driver->arena, &job->sides[SIDE_OLD].tests.graph, &new->tests.graph);
    find_differences(job);
    /* A budget on time would have its test run alone. */
    for (size_t i = 0; i < job->pairing.planned.count; i++) {
        pairing_drop_budgets(&job->driver->arena, job->pairing.planned.items[i]);
    }
    if (!test_set_replace(&new->tests, job->pairing.planned, err)) {
        return FAIL_AT(err, "OLD and NEW order their tests in ways that do not go together");
    }
    if (!execution_init(&job->execution, job->driver, &new->builder.request, &new->tests, err)) {
        return false;
    }
    job->execution.policy.jobs = choose_jobs(job);
    /* The launchers are checked as for any tool. Each turn then chooses its own; see trial.c. */
    job->execution.work.instruments.counter = job->counter;
    bool ok = execution_prepare(&job->execution, err);
    job->execution.work.instruments.counter = NULL;
    return ok;
}

static void announce_plan(struct bench_job *job) {
    struct run *run = &job->live.stream.run;
    run->tests = test_ids(&job->driver->arena, job->pairing.planned);
    run->selection = job->live.request->spelling.options[TOPIC_SELECTION];
    run->jobs = job->execution.policy.jobs;
    for (size_t i = 0; i < job->pairing.planned.count; i++) {
        const struct test *const *tests = job->pairing.entries[i].tests;
        LIST_PUSH(&job->driver->arena, &run->test_suites,
                  tests[tests[SIDE_NEW] ? SIDE_NEW : SIDE_OLD]->suite->name);
    }
    for (enum side side = 0; side < SIDES; side++) {
        run->bench.only_in[side] = job->pairing.only_in[side];
    }
    run_take_missing_of_bench(run);
    stream_emit(&job->live.stream, (struct event){.kind = EVENT_PLANNED});
}

/* The engine's own events are of single runs, so they go to the rounds, which emit the bench's. */
static void run_rounds(struct bench_job *job) {
    struct execution *execution = &job->execution;
    struct stream single_runs = {.run = {.folder = job->live.stream.run.folder}};
    execution->work.attempts = job->rounds.attempts;
    execution->work.may_lack_gpu = true;
    execution->keeps_durations = false;
    execution->policy.batching = BATCHING_OFF;
    execution->policy.slow_after = 0;
    execution->policy.keep_output = false;
    execution->policy.times_gpu = metrics_need_gpu(job->options->metrics);
    stream_listen(&single_runs, rounds_listener(&job->rounds));
    while (rounds_next(&job->rounds)) {
        execution_run(execution, &single_runs);
    }
    stream_destroy(&single_runs);
}

static void compare(struct bench_job *job) {
    struct stream *stream = &job->live.stream;
    struct hooks hooks = {.pool = job->driver->pool, .stream = stream};
    uint64_t seed = (uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 32;
    announce_plan(job);
    bool is_ready = hooks_run_before(&hooks, job->sides[SIDE_OLD].tests.graph.tests) &&
                    hooks_run_before(&hooks, job->new_tests);
    rounds_init(&job->rounds, stream, &job->pairing, job->options->metrics, seed);
    job->rounds.jobs = job->execution.policy.jobs;
    job->rounds.trials.counter = job->counter;
    job->rounds.trials.explains = job->options->explains;
    if (is_ready) {
        run_rounds(job);
    }
    rounds_finish(&job->rounds, is_ready || interrupt_signal() ? "the run ended first"
                                                               : "a pre-test command failed");
    hooks_run_after(&hooks);
}

static void execute(struct bench_job *job) {
    struct stream *stream = &job->live.stream;
    double start = clock_now();
    struct error err;
    live_run_start(&job->live, NULL);
    if (!job->options->against || bench_against_build(job)) {
        if (!job->options->against || plan(job, &err)) {
            compare(job);
        } else {
            stream_say(stream, EVENT_PROBLEM, "%s", err.message);
        }
    }
    stream->run.seconds = number_round_seconds(clock_now() - start);
    stream->run.signal = interrupt_signal();
    live_run_finish(&job->live);
}

/** All that can fail before there is a run to store. */
static bool prepare(struct bench_job *job, struct error *err) {
    const struct bench_side *new = &job->sides[SIDE_NEW];
    struct live_run *live = &job->live;
    if (!(job->options->against ? bench_against_prepare : plan)(job, err)) {
        return false;
    }
    live_run_describe(live, job->options->against ? new->builder.project.source
                                                  : new->tests.catalog.suites.items[0]->source);
    /* It is of no one suite, so --rerun-failed never takes it for a run of either. */
    live->stream.run.suites = (string_list){0};
    live->stream.run.bench = job->terms;
    if (job->listener.handle) {
        stream_listen(&live->stream, job->listener);
    }
    return (job->listener.handle || live_run_open_reports(live, err)) && live_run_begin(live, err);
}

void bench_job_init(struct bench_job *job, struct driver *driver, const struct request *request) {
    *job = (struct bench_job){.driver = driver,
                              .options = &request->bench,
                              .terms = request->bench.terms,
                              .live = {.driver = driver, .request = request}};
    bench_sides_init(job, request);
}

bool bench_job_run(struct bench_job *job, struct error *err) {
    struct driver *driver = job->driver;
    bool ok = counter_choose(job->options, &job->counter, err) && driver_start(driver, err) &&
              prepare(job, err);
    if (ok) {
        execute(job);
    }
    execution_destroy(&job->execution);
    live_run_close(&job->live);
    rounds_destroy(&job->rounds);
    for (enum side side = 0; side < SIDES; side++) {
        ok = ok || test_set_give_help(driver, job->sides[side].tests.project);
        test_set_destroy(&job->sides[side].tests);
    }
    checkout_close(&job->checkout);
    return ok;
}

bool drive_bench(struct driver *driver, const struct request *request, struct error *err) {
    struct bench_job job;
    bench_job_init(&job, driver, request);
    return bench_job_run(&job, err);
}
