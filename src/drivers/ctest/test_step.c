#include "drivers/ctest/test_step.h"

#include "base/shell.h"
#include "drivers/ctest/checkpoint.h"
#include "drivers/ctest/choose.h"
#include "drivers/ctest/filing.h"
#include "drivers/run/live_run.h"
#include "report/ctest/json.h"
#include "report/ctest/lines.h"
#include "report/ctest/listing.h"
#include "suites/ctest/suite.h"

struct test_step {
    struct ctest_invocation *invocation;
    struct request request;
    struct test_set set;
    struct ctest_plan plan;
    struct live_run live;
    struct execution execution;
    struct ctest_lines lines;
    struct checkpoint checkpoint;
    struct ctest_files files;
};

static void settle_policy(struct test_step *step) {
    struct policy *policy = &step->request.policy;
    /* Unlike `tare run`, ctest sets no time limit of its own. */
    if (policy->timeout <= 0) {
        policy->timeout = step->set.catalog.suites.items[0]->timeout;
    }
    policy->shows_output = step->invocation->options->display.is_verbose;
    policy->keep_output |= policy->shows_output;
    policy->keeps_order = true;
}

/** The command line that, with -R, runs a test again. */
static const char *rerun_command(struct arena *arena, const struct ctest_invocation *invocation) {
    const char *configuration = invocation->request.suites.configuration;
    struct buffer line = {0};
    shell_quote_all(&line, STRINGS(invocation->request.spelling.program, "ctest", "--test-dir",
                                   invocation->folder, "--no-tests=error"));
    if (configuration && configuration[0]) {
        shell_quote_all(&line, STRINGS("-C", configuration));
    }
    shell_quote_all(&line, invocation->request.spelling.options[TOPIC_HOW_TO_RUN]);
    return buffer_finish(&line, arena);
}

static bool begin(struct test_step *step, struct error *err) {
    struct ctest_invocation *invocation = step->invocation;
    struct driver *driver = invocation->driver;
    struct live_run *live = &step->live;
    struct work *work = &step->execution.work;
    settle_policy(step);
    if (!execution_init(&step->execution, driver, &step->request, &step->set, err)) {
        return false;
    }
    work->rerun = rerun_command(&driver->arena, invocation);
    work->rerun_project = invocation->options->arguments;
    work->jobserver = invocation->jobserver.fd >= 0 ? &invocation->jobserver : NULL;
    live_run_describe(live, step->set.catalog.suites.items[0]->source);
    if (!live_run_open_reports(live, err) || !live_run_plan(live, &step->execution, err) ||
        !live_run_begin(live, err)) {
        return false;
    }
    if (step->execution.policy.jobs > 1) {
        filing_adopt_costs(invocation, &step->files.costs, step->plan.tests);
    }
    stream_listen(&live->stream, ctest_files_listen(&step->files));
    stream_listen(&live->stream, checkpoint_listen(&step->checkpoint, &driver->arena, &step->plan));
    stream_listen(&live->stream, ctest_lines_listen(&step->lines, &invocation->console, &step->plan,
                                                    &step->request));
    return true;
}

static bool run_tests(struct test_step *step, struct error *err) {
    struct ctest_invocation *invocation = step->invocation;
    if (!begin(step, err)) {
        return false;
    }
    if (invocation->jobserver.fd >= 0) {
        ctest_console_print(&invocation->console, INK_PLAIN, "Connected to MAKE jobserver\n");
    }
    live_run_start(&step->live, &step->execution);
    execution_run(&step->execution, &step->live.stream);
    live_run_finish(&step->live);
    return true;
}

/** Returns whether that is all right. */
static bool say_no_tests(struct test_step *step) {
    struct ctest_invocation *invocation = step->invocation;
    struct arena *arena = &invocation->driver->arena;
    enum ctest_no_tests action = invocation->options->no_tests;
    struct buffer advice = {0};
    if (!step->set.catalog.suites.count) {
        buffer_format(&advice, "\ntare: %s has no " CTEST_TESTFILE, invocation->folder);
        ctest_advise(arena, invocation->folder, &advice);
    }
    if (action != CTEST_NO_TESTS_IGNORED) {
        ctest_console_complain(&invocation->console, "No tests were found!!!%s",
                               buffer_string(&advice));
    }
    buffer_destroy(&advice);
    return action != CTEST_NO_TESTS_ERROR;
}

static bool has_one_enabled(test_list tests) {
    for (size_t i = 0; i < tests.count; i++) {
        if (!tests.items[i]->skip_reason) {
            return true;
        }
    }
    return false;
}

static bool act(struct test_step *step, bool *has_passed, struct error *err) {
    struct ctest_invocation *invocation = step->invocation;
    *has_passed = true;
    switch (invocation->options->action) {
    case CTEST_LIST_TESTS:
        ctest_listing_print(&invocation->console, &step->plan);
        return true;
    case CTEST_LIST_AS_JSON:
        ctest_json_write(&step->plan, step->set.catalog.tests, step->request.suites.configuration,
                         &invocation->driver->text);
        return true;
    case CTEST_PRINT_LABELS:
        ctest_listing_print_labels(&invocation->console, &step->plan);
        return true;
    case CTEST_RUN_TESTS:
        break;
    }
    struct ctest_filing filing;
    if (!filing_describe(invocation,
                         step->plan.is_memcheck ? &step->request.build.instruments : NULL, &filing,
                         err) ||
        !ctest_files_open(&step->files, &step->plan, &filing, &invocation->console, err)) {
        return false;
    }
    if (!step->plan.tests.count) {
        reports_refuse(&step->request.reports, step->request.operands, "no tests were found");
    } else if (!run_tests(step, err)) {
        return false;
    }
    *has_passed =
        (has_one_enabled(step->plan.tests) || say_no_tests(step)) && !invocation->driver->fails;
    return ctest_files_finish(&step->files, err);
}

bool ctest_test_step(struct ctest_invocation *invocation, bool is_memcheck) {
    struct driver *driver = invocation->driver;
    struct test_step step = {
        .invocation = invocation,
        .request = invocation->request,
        .plan = {.options = invocation->options,
                 .folder = invocation->folder,
                 .is_memcheck = is_memcheck,
                 .repeat = invocation->request.policy.repeat,
                 .stops_on_failure = invocation->request.policy.stop_on_failure},
        .live = {.driver = driver, .request = &step.request},
    };
    struct error err;
    bool has_passed = false;
    driver->fails = false;
    ctest_console_print(&invocation->console, INK_PLAIN, "%s project %s\n",
                        is_memcheck ? "Memory check" : "Test", invocation->folder);
    if (!ctest_console_flush(&invocation->console, &err) ||
        (is_memcheck &&
         !filing_choose_checker(invocation, &step.request.build.instruments, &err)) ||
        !ctest_choose(invocation, &step.request, &step.set, &step.plan, &err) ||
        !act(&step, &has_passed, &err)) {
        has_passed = ctest_invocation_fail(invocation, err.message);
        if (invocation->options->action == CTEST_RUN_TESTS) {
            reports_refuse(&step.request.reports, step.request.operands, err.message);
        }
    }
    execution_destroy(&step.execution);
    live_run_close(&step.live);
    checkpoint_close(&step.checkpoint);
    ctest_files_close(&step.files);
    ctest_lines_destroy(&step.lines);
    test_set_destroy(&step.set);
    for (size_t i = 0; i < driver->errors.count; i++) {
        has_passed = ctest_invocation_fail(invocation, driver->errors.items[i]);
    }
    driver->errors = (string_list){0};
    driver->fails = false;
    return has_passed;
}
