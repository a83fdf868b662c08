/* `tare run` */
#include "cli/command.h"
#include "drivers/run/runner.h"

static const char USAGE[] =
    "Usage: tare run [OPTIONS] [PATH...] [-- PROJECT-OPTIONS]\n"
    "Runs suites and stores the run. A PATH is a project with a tare.lua, a CTest\n"
    "tree, Gherkin features or, with --tool, a header suite; the default is \".\".\n"
    "NAME=PATH puts NAME/ in front of its ids. `-- --help` lists a project's options.\n";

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
static bool choose_debugged(struct session *session, const struct test **debugged,
                            struct error *err) {
    struct policy *policy = &session->settings.policy;
    const struct graph *graph = &session->graph;
    const bool *needed = mark_dependencies(&session->arena, graph);
    string_list ids = {0};
    for (int fixtures_too = 0; fixtures_too <= 1 && !ids.count; fixtures_too++) {
        for (size_t i = 0; i < graph->tests.count; i++) {
            const struct test *test = graph->tests.items[i];
            if (!needed[i] &&
                (fixtures_too ? !test->fixtures.cleans_up.count || graph->tests.count == 1
                              : !test_is_fixture(test))) {
                *debugged = test;
                LIST_PUSH(&session->arena, &ids, test->id);
            }
        }
    }
    policy->jobs = 1;
    policy->slow_after = 0;
    string_list first_few = {ids.items, ids.count < 3 ? ids.count : 3};
    return ids.count == 1 ||
           FAIL(err,
                "--debugger runs one test, and %zu are selected (%s%s); choose one with -R '^ID$'",
                ids.count, strings_join(&session->arena, first_few, ", "),
                ids.count > 3 ? ", ..." : "");
}

static int run_session(struct session *session) {
    const struct settings *settings = &session->settings;
    struct runner runner = {.session = session, .command = "run"};
    struct reports reports = {0};
    struct error err;
    int code = 0;
    if (session_open(session, &err) &&
        (!settings->policy.debugger.count ||
         choose_debugged(session, &runner.work.debugged, &err)) &&
        reports_open(&reports, &settings->common.reports, session->store, &err) &&
        runner_prepare(&runner, &err) && runner_begin(&runner, &err)) {
        reports.context.shares_terminal = runner.work.debugged != NULL;
        reports.context.baseline = &runner.baseline;
        reports_listen(&reports, &runner.stream);
        runner_execute(&runner);
        code = command_conclude(&runner.stream);
    } else {
        code = session_fail(session, &settings->common, &err);
    }
    reports_close(&reports);
    runner_destroy(&runner);
    return code;
}

int command_run(const char *program, string_list words) {
    return session_main((struct session){.program = program, .words = words}, USAGE, run_session);
}
