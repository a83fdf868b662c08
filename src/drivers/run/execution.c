#include "drivers/run/execution.h"

#include "drivers/run/batching.h"
#include "drivers/run/devices.h"
#include "drivers/run/launchers.h"
#include "drivers/run/slurm.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "plan/precedence.h"
#include "plan/priority.h"
#include "process/keeper/instruments.h"
#include "store/durations.h"
#include "store/store.h"

#include <stdlib.h>

bool execution_parse_jobs(const char *value, unsigned *jobs, struct error *err) {
    uint64_t count = 0;
    if (!value || !value[0]) {
        count = host_cpu_count();
    } else if (!number_parse_whole(value, UINT64_MAX, &count)) {
        return FAIL(err, "\"%s\" is not a number of jobs", value);
    }
    *jobs = count == 0 || count > POLICY_MOST_JOBS ? POLICY_MOST_JOBS : (unsigned)count;
    return true;
}

/** By position: whether another selected test depends on it. */
static const bool *mark_dependencies(struct arena *arena, const struct graph *graph) {
    bool *needed = ARENA_NEW(arena, bool, graph->tests.count);
    for (size_t i = 0; i < graph->tests.count; i++) {
        for (size_t j = 0; j < graph->nodes[i].depends.count; j++) {
            needed[graph->nodes[i].depends.items[j]] = true;
        }
    }
    return needed;
}

/** The one selected test that no other needs; the debugger then has the terminal alone.
 */
static bool choose_debugged(struct execution *execution, struct error *err) {
    struct arena *arena = &execution->driver->arena;
    const struct graph *graph = &execution->tests->graph;
    const bool *needed = mark_dependencies(arena, graph);
    string_list ids = {0};
    for (int fixtures_too = 0; fixtures_too <= 1 && !ids.count; fixtures_too++) {
        for (size_t i = 0; i < graph->tests.count; i++) {
            const struct test *test = graph->tests.items[i];
            if (!needed[i] &&
                (fixtures_too ? !test->fixtures.cleans_up.count || graph->tests.count == 1
                              : !test_is_fixture(test))) {
                execution->work.debugged = test;
                LIST_PUSH(arena, &ids, test->id);
            }
        }
    }
    execution->policy.jobs = 1;
    execution->policy.slow_after = 0;
    string_list first_few = {ids.items, ids.count < 3 ? ids.count : 3};
    return ids.count == 1 ||
           FAIL(err,
                "--debugger runs one test, and %zu are selected (%s%s); choose one with -R '^ID$'",
                ids.count, strings_join(arena, first_few, ", "), ids.count > 3 ? ", ..." : "");
}

/* A suite may have a checker's program of its own. */
static bool check_instruments(struct instrument_choice choice, test_list tests, struct error *err) {
    for (size_t i = 0; i < tests.count; i++) {
        choice.settings = tests.items[i]->suite->checker;
        if ((!i || tests.items[i]->suite != tests.items[i - 1]->suite) &&
            !instruments_check(&choice, err)) {
            return false;
        }
    }
    return true;
}

bool execution_init(struct execution *execution, struct driver *driver,
                    const struct request *request, const struct test_set *tests,
                    struct error *err) {
    struct arena *arena = &driver->arena;
    size_t count = tests->graph.tests.count;
    size_t *places = tests->places ? tests->places : ARENA_NEW(arena, size_t, count);
    for (size_t i = 0; !tests->places && i < count; i++) {
        places[i] = i;
    }
    struct policy *policy = &execution->policy;
    struct work *work = &execution->work;
    *execution = (struct execution){
        .driver = driver, .request = request, .tests = tests, .policy = request->policy};
    policy->keep_output |= request->reports.verbosity == VERBOSITY_VERBOSE ||
                           driver->dashboard.most_passed_output > JOB_MOST_KEPT_OF_A_PASS;
    for (size_t i = 0; i < tests->catalog.suites.count && !policy->most_load; i++) {
        policy->most_load = request->slurm.on ? 0 : tests->catalog.suites.items[i]->most_load;
    }
    *work = (struct work){
        .attempts = attempts_repeat(&policy->repeat),
        .instruments = (tests->project ? &tests->project->settings : &request->build)->instruments,
        .fails_flaky = policy->fail_on_flaky,
        .graph = &tests->graph,
        .places = places,
        .pasts = ARENA_NEW(arena, struct test_past, count),
        .read_devices = devices_read,
        .arena = arena,
        .rerun_folder = path_absolute(arena, "."),
    };
    execution->keeps_durations = !policy->wrapper.count && !policy->debugger.count &&
                                 !instruments_in_use(&work->instruments);
    return batching_choose(execution, err) &&
           (!policy->debugger.count || choose_debugged(execution, err)) &&
           check_instruments(work->instruments, tests->graph.tests, err);
}

static bool choose_jobs(struct execution *execution, struct error *err) {
    const struct test_set *tests = execution->tests;
    unsigned *jobs = &execution->policy.jobs;
    bool serial = false;
    for (size_t i = 0; i < tests->catalog.suites.count; i++) {
        serial = serial || tests->catalog.suites.items[i]->serial;
    }
    const char *level = serial ? getenv("CTEST_PARALLEL_LEVEL") : NULL;
    if (!*jobs && serial && !level) {
        *jobs = 1;
        execution->work.suggested_jobs = host_cpu_count();
    } else if (!*jobs && !execution_parse_jobs(level, jobs, err)) {
        return FAIL_AT(err, "CTEST_PARALLEL_LEVEL");
    }
    unsigned capacity = pool_capacity();
    if (*jobs > capacity && tests->graph.tests.count > capacity) {
        driver_warn(execution->driver,
                    "-j is lowered to %u, to stay within the limit on open file descriptors "
                    "(ulimit -n)",
                    capacity);
        *jobs = capacity;
    }
    return true;
}

bool execution_prepare(struct execution *execution, struct error *err) {
    struct driver *driver = execution->driver;
    if (execution->request->slurm.on) {
        execution->work.executor = &execution->cluster.executor;
        /* The tests on the nodes go on after Ctrl-Z, so the clock of the run must too. */
        pool_follow_stops(driver->pool, false);
        return (slurm_prepare(execution, err) || FAIL_AT(err, "--slurm")) &&
               launchers_settle(execution, err);
    }
    if (!choose_jobs(execution, err)) {
        return false;
    }
    local_executor_init(&execution->local, driver->pool, execution->policy.jobs,
                        store_host(&driver->arena));
    execution->work.executor = &execution->local.executor;
    return devices_prepare(execution, &execution->local.node.resources, err) &&
           launchers_settle(execution, err);
}

static const size_t *choose_order(const struct execution *execution) {
    const struct work *work = &execution->work;
    struct shuffle shuffle = execution->request->shuffle;
    if (shuffle.on) {
        return priority_shuffled(work->arena, work->graph, shuffle.seed);
    }
    /* With one slot no order ends sooner, and suites that run so often rely on theirs. */
    if (execution->policy.jobs == 1) {
        return priority_as_declared(work->arena, work->graph);
    }
    return priority_longest_first(work->arena, work->graph, work->past_seconds);
}

/* One test may well lack a figure, but a pattern that no test matches is most likely wrong. */
static void name_unmatched_values(const struct execution *execution, struct stream *stream) {
    value_patterns values = execution->policy.values;
    for (size_t i = 0; i < values.count; i++) {
        const struct value_pattern *value = &values.items[i];
        if (!execution->work.has_value[i] && values_find(values, value->name) == value) {
            stream_say(stream, EVENT_NOTE,
                       "--value: no test has the measurement \"%s\": nothing matches \"%s\"",
                       value->name, value->source);
        }
    }
}

void execution_run(struct execution *execution, struct stream *stream) {
    struct driver *driver = execution->driver;
    struct work *work = &execution->work;
    test_list tests = work->graph->tests;
    work->precedence = precedence_create(work->arena, work->graph);
    work->past_seconds = durations_read(work->arena, driver->store, tests);
    work->seconds = ARENA_NEW(work->arena, double, tests.count);
    work->order = choose_order(execution);
    work->has_value = ARENA_NEW(work->arena, bool, execution->policy.values.count);
    batching_plan(execution);
    engine_run(driver->pool, work, &execution->policy, stream);
    name_unmatched_values(execution, stream);
    batching_conclude(execution, &stream->run);
    if (execution->keeps_durations) {
        durations_write(driver->store, tests, work->seconds);
    }
}

void execution_destroy(struct execution *execution) {
    resources_destroy(&execution->local.node.resources);
    cluster_close(&execution->cluster);
}
