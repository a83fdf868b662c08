#include "drivers/run/runner.h"

#include "base/shell.h"
#include "cli/command.h"
#include "drivers/run/devices.h"
#include "drivers/run/git.h"
#include "drivers/run/slurm.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "plan/precedence.h"
#include "plan/priority.h"
#include "process/keeper/instruments.h"
#include "report/cdash/cdash.h"
#include "report/terminal/view.h"
#include "store/compare.h"
#include "store/durations.h"
#include "store/load.h"
#include "store/store.h"

#include <stdlib.h>

static bool choose_jobs(struct session *session, unsigned *suggested, struct error *err) {
    struct policy *policy = &session->settings.policy;
    bool serial = false;
    for (size_t i = 0; i < session->catalog.suites.count; i++) {
        serial = serial || session->catalog.suites.items[i]->serial;
    }
    const char *level = serial ? getenv("CTEST_PARALLEL_LEVEL") : NULL;
    if (!policy->jobs && serial && !level) {
        policy->jobs = 1;
        *suggested = host_cpu_count();
    } else if (!policy->jobs && !settings_parse_jobs(level, &policy->jobs, err)) {
        return FAIL_AT(err, "CTEST_PARALLEL_LEVEL");
    }
    unsigned capacity = pool_capacity();
    if (policy->jobs > capacity && session->graph.tests.count > capacity) {
        command_warn(arena_format(&session->arena,
                                  "-j is lowered to %u, to stay within the limit on open file "
                                  "descriptors (ulimit -n)",
                                  capacity));
        policy->jobs = capacity;
    }
    return true;
}

static bool prepare_locally(struct runner *runner, struct error *err) {
    struct session *session = runner->session;
    struct local_executor *local = &runner->local;
    if (!choose_jobs(session, &runner->work.suggested_jobs, err)) {
        return false;
    }
    local_executor_init(local, session->pool, session->settings.policy.jobs,
                        store_host(&session->arena));
    return devices_prepare(session, &local->node.resources, err);
}

static const size_t *choose_order(struct session *session, const double *past_seconds) {
    const struct settings *settings = &session->settings;
    if (settings->shuffle.on) {
        return priority_shuffled(&session->arena, &session->graph, settings->shuffle.seed);
    }
    /* With one slot no order ends sooner, and suites that run so often rely on theirs. */
    if (settings->policy.jobs == 1) {
        return priority_as_declared(&session->arena, &session->graph);
    }
    return priority_longest_first(&session->arena, &session->graph, past_seconds);
}

static const char *rerun_command(struct session *session) {
    const struct arguments *arguments = &session->settings.common.arguments;
    struct buffer line = {0};
    shell_quote(&line, session->program);
    buffer_add(&line, " run");
    shell_quote_all(&line, arguments->operands);
    shell_quote_all(&line, arguments->suite);
    shell_quote_all(&line, arguments->how_to_run);
    return buffer_finish(&line, &session->arena);
}

void runner_describe(struct runner *runner, const char *source) {
    struct session *session = runner->session;
    struct run *run = &runner->stream.run;
    struct arena *arena = &session->arena;
    const struct settings *settings = &session->settings;
    run->name = settings->name;
    run->cwd = path_absolute(arena, ".");
    LIST_PUSH(arena, &run->command, session->program);
    LIST_PUSH(arena, &run->command, runner->command);
    for (size_t i = 0; i < session->words.count; i++) {
        LIST_PUSH(arena, &run->command, cdash_hide_secrets(arena, session->words.items[i]));
    }
    run->suites = settings_suites(settings, arena);
    git_describe(session->pool, arena, source, run);
}

static void describe_tests(struct runner *runner, struct run *run) {
    struct session *session = runner->session;
    struct arena *arena = &session->arena;
    const struct settings *settings = &session->settings;
    run->test_suites = (string_list){0};
    run->shard = settings->shard.text;
    run->shard_of = session->shard_of;
    run->selection = settings->common.arguments.selection;
    run->shuffled = settings->shuffle.on;
    run->seed = settings->shuffle.seed;
    run->fail_on_missing = settings->common.fail_on_missing;
    const struct instrument_choice *instruments = &settings->build.instruments;
    run->checker = instruments->memcheck ? instruments->memcheck : instruments->sanitizer;
    run->tests = test_ids(arena, session->graph.tests);
    for (size_t i = 0; i < session->graph.tests.count; i++) {
        LIST_PUSH(arena, &run->test_suites, session->graph.tests.items[i]->suite->name);
    }
}

/* Tests are matched against all that the suites have, so one that is only not selected is not
 * missing. */
static bool load_baseline(struct runner *runner, struct run *run, struct error *err) {
    struct session *session = runner->session;
    struct arena *arena = &session->arena;
    const struct recording *baseline = &runner->baseline;
    const char *word = session->settings.baseline;
    if (!load_reference(session->store, word, &runner->baseline, err)) {
        return FAIL_AT(err, "--baseline");
    }
    bool is_stored = baseline->run.folder && path_is_same(path_folder(arena, baseline->run.folder),
                                                          path_join(arena, session->store, "runs"));
    run->baseline = is_stored ? path_name(baseline->run.folder) : path_absolute(arena, word);
    const char *json = session->settings.common.reports.files[REPORT_JSON];
    if (!is_stored && json && path_is_same(json, word)) {
        command_warn("--json replaces the baseline, so what breaks now will be a known failure in "
                     "the next run, even a retry of this one");
    }
    test_list all = session->catalog.tests;
    const size_t *matches = compare_match(arena, test_ids(arena, all), baseline->run.tests);
    for (size_t i = 0; i < session->graph.tests.count; i++) {
        size_t match = matches[session->graph.tests.items[i]->index];
        runner->pasts[i].baseline =
            match == COMPARE_UNMATCHED ? NULL : baseline->tests.items[match]->result;
    }
    run->missing = select_ids(arena, &session->settings.filter,
                              compare_unmatched(arena, matches, all.count, baseline->run.tests));
    if (all.count && baseline->run.tests.count && run->missing.count == baseline->run.tests.count) {
        command_warn(arena_format(arena,
                                  "no test is in the baseline, whose ids are like %s; ids start at "
                                  "the PATH, so give the same one, and choose with -R",
                                  baseline->run.tests.items[0]));
    }
    return true;
}

bool runner_check_same_code(const char *flag, const struct run *earlier, const struct run *now,
                            struct error *err) {
    return !earlier->commit || !now->commit || strcmp(earlier->commit, now->commit) == 0 ||
           FAIL(err,
                "%s: the run %s is of commit %s, and this is %s; check that out, or run without %s",
                flag, earlier->id, view_commit(earlier->commit, false).text,
                view_commit(now->commit, false).text, flag);
}

bool runner_prepare(struct runner *runner, struct error *err) {
    struct session *session = runner->session;
    struct settings *settings = &session->settings;
    struct run *run = &runner->stream.run;
    runner->work.rerun = strcmp(runner->command, "run") == 0 ? rerun_command(session) : NULL;
    runner->work.rerun_project = settings->common.arguments.project;
    runner->work.instruments = settings->build.instruments;
    settings->policy.keep_output |= settings->common.reports.verbosity == VERBOSITY_VERBOSE;
    runner->pasts = ARENA_NEW(&session->arena, struct test_past, session->graph.tests.count);
    if (!run->cwd) {
        runner_describe(runner, session->catalog.suites.items[0]->source);
    }
    describe_tests(runner, run);
    /* The machines come last, since an allocation may take hours. */
    bool ok = instruments_check(&runner->work.instruments, err) &&
              (!settings->baseline || load_baseline(runner, run, err)) &&
              (!session->resumes ||
               runner_check_same_code("--resume", &session->earlier.run, run, err)) &&
              (settings->slurm.on ? slurm_prepare(session, &runner->cluster, err)
                                  : prepare_locally(runner, err));
    run->jobs = settings->policy.jobs;
    return ok;
}

bool runner_begin(struct runner *runner, struct error *err) {
    struct session *session = runner->session;
    struct run *run = &runner->stream.run;
    stream_listen(&runner->stream, log_listener(&session->log));
    if (session->resumes) {
        session->earlier.run.dirty |= run->dirty;
        return log_resume(&session->log, run, session->earlier.run.seconds, err);
    }
    return store_create_run(&session->arena, session->store, run, err) &&
           log_create(&session->log, &session->arena, run->folder, err);
}

static void replay_earlier_part(struct runner *runner) {
    struct session *session = runner->session;
    struct recording *earlier = &session->earlier;
    size_t count = session->graph.tests.count;
    recording_resume(earlier, runner->stream.run.tests);
    for (size_t i = 0; i < count; i++) {
        const struct result *baseline = runner->pasts[i].baseline;
        runner->pasts[i] = earlier->tests.items[session->places[i]]->past;
        runner->pasts[i].baseline = baseline;
    }
    session->log.muted = true;
    recording_replay(earlier, &runner->stream);
    session->log.muted = false;
    runner->stream.run.host = store_host(&session->arena);
    if (count) {
        stream_say(&runner->stream, EVENT_NOTE,
                   "resuming the run %s, with %zu of its %zu tests to go", earlier->run.id, count,
                   earlier->tests.count);
    }
}

void runner_run_tests(struct runner *runner) {
    struct session *session = runner->session;
    struct arena *arena = &session->arena;
    const struct policy *policy = &session->settings.policy;
    test_list tests = session->graph.tests;
    if (!session->resumes) {
        session->places = ARENA_NEW(arena, size_t, tests.count);
        for (size_t i = 0; i < tests.count; i++) {
            session->places[i] = i;
        }
    }
    struct work work = runner->work;
    bool has_own_attempts = work.attempts.take != NULL;
    work.attempts = has_own_attempts ? work.attempts : attempts_repeat(&policy->repeat);
    work.executor =
        session->settings.slurm.on ? &runner->cluster.executor : &runner->local.executor;
    work.graph = &session->graph;
    work.precedence = precedence_create(arena, &session->graph);
    work.places = session->places;
    work.pasts = runner->pasts;
    work.past_seconds = durations_read(arena, session->store, tests);
    work.seconds = ARENA_NEW(arena, double, tests.count);
    work.read_devices = devices_read;
    work.arena = arena;
    work.order = choose_order(session, work.past_seconds);
    engine_run(session->pool, &work, policy, &runner->stream);
    if (!has_own_attempts && !policy->wrapper.count && !work.debugged &&
        !instruments_in_use(&work.instruments)) {
        durations_write(session->store, tests, work.seconds);
    }
}

void runner_start(struct runner *runner) {
    if (runner->session->resumes) {
        replay_earlier_part(runner);
    } else {
        stream_emit(&runner->stream, (struct event){.kind = EVENT_RUN_STARTED});
    }
}

void runner_execute(struct runner *runner) {
    runner_start(runner);
    runner_run_tests(runner);
    stream_emit(&runner->stream, (struct event){.kind = EVENT_RUN_FINISHED});
}

void runner_destroy(struct runner *runner) {
    recording_destroy(&runner->baseline);
    resources_destroy(&runner->local.node.resources);
    cluster_close(&runner->cluster);
    stream_destroy(&runner->stream);
}
