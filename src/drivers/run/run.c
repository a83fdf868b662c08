/* The driver of `tare run`. */
#include "base/shell.h"
#include "drivers/drivers.h"
#include "drivers/run/live_run.h"

/** The command line that has the same suites, and runs each test in the same way. */
static const char *rerun_command(struct arena *arena, const struct request *request) {
    struct buffer line = {0};
    shell_quote(&line, request->spelling.program);
    buffer_add(&line, " run");
    shell_quote_all(&line, request->operands);
    shell_quote_all(&line, request->spelling.options[TOPIC_SUITE]);
    shell_quote_all(&line, request->spelling.options[TOPIC_HOW_TO_RUN]);
    return buffer_finish(&line, arena);
}

bool drive_run(struct driver *driver, const struct request *request, struct error *err) {
    struct live_run live = {.driver = driver, .request = request};
    struct test_set tests = {0};
    struct execution execution = {0};
    bool resumes = request->earlier.resume;
    bool ok = (!resumes || live_run_reopen(&live, request->earlier.folder, err)) &&
              test_set_choose(&tests, driver, request, resumes ? &live.earlier : NULL, err) &&
              execution_init(&execution, driver, request, &tests, err);
    if (ok) {
        execution.work.rerun = rerun_command(&driver->arena, request);
        execution.work.rerun_project = request->project_words;
        live_run_describe(&live, tests.catalog.suites.items[0]->source);
        ok = live_run_open_reports(&live, err) && live_run_plan(&live, &execution, err) &&
             live_run_begin(&live, err);
    }
    if (ok) {
        live_run_start(&live, &execution);
        execution_run(&execution, &live.stream);
        live_run_finish(&live);
    }
    ok = ok || test_set_give_help(driver, tests.project);
    execution_destroy(&execution);
    live_run_close(&live);
    test_set_destroy(&tests);
    return ok;
}
