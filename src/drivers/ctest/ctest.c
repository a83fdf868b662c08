/* The driver of `tare ctest`: ctest from outside, and `tare run` inside. */
#include "base/shell.h"
#include "drivers/ctest/dashboard.h"
#include "drivers/ctest/test_step.h"
#include "drivers/drivers.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "store/store.h"
#include "suites/ctest/real.h"
#include "suites/ctest/suite.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* The real ctest takes this process's place, so its signals and its exit code are the caller's. */
static bool hand_over(struct driver *driver, const struct ctest_options *options,
                      struct error *err) {
    struct arena *arena = &driver->arena;
    const char *real = ctest_real_find(arena, options->folder ? options->folder : ".");
    if (!real) {
        return FAIL(err, "%s: " CTEST_NO_REAL, shell_line(arena, options->words));
    }
    if (options->own_words.count) {
        driver_warn(driver, "this goes to the real ctest, so these have no effect on it: %s",
                    strings_join(arena, options->own_words, " "));
    }
    string_list command = {0};
    LIST_PUSH(arena, &command, real);
    strings_extend(arena, &command, options->words);
    LIST_PUSH(arena, &command, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execv(real, (char *const *)command.items);
    return FAIL_ERRNO(err, "cannot start %s", real);
}

static bool writes_to_standard_output(const struct report_choice *reports) {
    for (size_t row = 0; row < MOST_REPORTS; row++) {
        if (string_equal(reports->files[row], "-")) {
            return true;
        }
    }
    return false;
}

/* It keeps the name that the shell has for the current folder, as ctest does. */
static const char *find_folder(struct arena *arena, const char *typed) {
    const char *here = getenv("PWD");
    const char *plain = path_absolute(arena, typed ? typed : ".");
    const char *named =
        here && here[0] == '/' ? path_from(arena, here, typed ? typed : ".") : plain;
    return path_is_same(named, plain) ? named : plain;
}

/** Makes the invocation's request one for `tare run` on the tree. */
static void settle_request(struct ctest_invocation *invocation) {
    struct driver *driver = invocation->driver;
    struct request *request = &invocation->request;
    const char *store = getenv("TARE_STATE_DIR");
    request->operands = (string_list){&invocation->folder, 1};
    request->resource_file = ctest_invocation_path(invocation, request->resource_file);
    request->reports.has_own_lines = true;
    request->ranks_are_free = true;
    if (invocation->options->has_open_jobs && invocation->jobserver.fd >= 0) {
        request->policy.jobs = POLICY_MOST_JOBS;
    }
    if (!request->state_dir && !(store && store[0])) {
        driver->store = store_locate(&driver->arena, ctest_invocation_path(invocation, ".tare"));
    }
    driver->dashboard = invocation->options->dashboard;
}

static bool test(struct ctest_invocation *invocation) {
    if (ctest_test_step(invocation, false)) {
        return true;
    }
    ctest_console_complain(&invocation->console, "Errors while running CTest");
    if (!invocation->options->display.shows_failures) {
        ctest_console_complain(&invocation->console,
                               "Output from these tests are in: %s\nUse \"--rerun-failed "
                               "--output-on-failure\" to re-run the failed cases verbosely.",
                               ctest_invocation_path(invocation, "Testing/Temporary/LastTest.log"));
    }
    invocation->driver->status = CTEST_EXIT_TESTS;
    return true;
}

static bool check_folder(struct ctest_invocation *invocation, const struct client *client,
                         struct error *err) {
    struct arena *arena = &invocation->driver->arena;
    if (client->source && !file_make_folders(invocation->folder, err)) {
        return false;
    }
    if (!path_is_folder(invocation->folder)) {
        return FAIL(err, "there is no folder %s", invocation->folder);
    }
    if (invocation->options->words.count || ctest_suite_fits(arena, invocation->folder, NULL)) {
        return true;
    }
    struct buffer advice = {0};
    ctest_advise(arena, ".", &advice);
    return FAIL(err, "No test configuration file found! There is no " CTEST_TESTFILE " here%s",
                buffer_finish(&advice, arena));
}

bool drive_ctest(struct driver *driver, const struct request *request, struct error *err) {
    const struct ctest_options *options = &request->ctest;
    struct client client = {0};
    if (options->client.is_on && !client_read(&driver->arena, &options->client, &client, err)) {
        return false;
    }
    if (options->is_for_real_ctest || (client.steps && !(client.steps & CTEST_STEPS_OWN))) {
        return hand_over(driver, options, err);
    }
    if (options->unused.count) {
        driver_warn(driver, "as in ctest, these words have no effect here: %s",
                    strings_join(&driver->arena, options->unused, " "));
    }
    /* A test that calls ctest must not write to this run's reports. */
    unsetenv("TARE_OPTIONS");
    struct ctest_invocation invocation = {.driver = driver,
                                          .request = *request,
                                          .options = options,
                                          .folder = find_folder(&driver->arena, options->folder)};
    jobserver_connect(&invocation.jobserver);
    settle_request(&invocation);
    int fd = writes_to_standard_output(&request->reports) ? STDERR_FILENO : STDOUT_FILENO;
    bool ok = ctest_console_open(&invocation.console, &options->display, fd,
                                 request->reports.colour, err) &&
              check_folder(&invocation, &client, err) &&
              (options->client.is_on ? ctest_dashboard_run(&invocation, &client, err)
                                     : test(&invocation));
    if (ok) {

        driver->signal = interrupt_signal();
        ok = ctest_console_flush(&invocation.console, err) || driver->status;
    }
    ctest_console_close(&invocation.console);
    jobserver_close(&invocation.jobserver);
    return ok;
}
