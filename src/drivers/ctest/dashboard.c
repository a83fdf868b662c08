#include "drivers/ctest/dashboard.h"

#include "base/text.h"
#include "drivers/ctest/test_step.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "suites/ctest/real.h"

#include <unistd.h>

enum {
    LARGEST_LOG = 1 << 30
};

/* The variables of -D that stand for those keys of DartConfiguration.tcl that tare's steps read. */
static const char *const keys[][2] = {
    {"CTEST_SITE", "Site"},
    {"CTEST_BUILD_NAME", "BuildName"},
    {"CTEST_NIGHTLY_START_TIME", "NightlyStartTime"},
    {"CTEST_SOURCE_DIRECTORY", "SourceDirectory"},
    {"CTEST_LABELS_FOR_SUBPROJECTS", "LabelsForSubprojects"},
    {"CTEST_CHANGE_ID", "ChangeId"},
    {"CTEST_TEST_TIMEOUT", "TimeOut"},
    {"CTEST_TEST_LOAD", "TestLoad"},
    {"CTEST_TEST_COVERAGE_TOOL", "CTestTestCoverageTool"},
    {"CTEST_RESOURCE_SPEC_FILE", "ResourceSpecFile"},
    {"CTEST_MEMORYCHECK_TYPE", "MemoryCheckType"},
    {"CTEST_MEMORYCHECK_COMMAND", "MemoryCheckCommand"},
    {"CTEST_MEMORYCHECK_COMMAND_OPTIONS", "MemoryCheckCommandOptions"},
    {"CTEST_MEMORYCHECK_SANITIZER_OPTIONS", "MemoryCheckSanitizerOptions"},
    {"CTEST_MEMORYCHECK_SUPPRESSIONS_FILE", "MemoryCheckSuppressionFile"},
};

/* Those that would change ctest's own test step. */
static bool bears_on_tests(const char *variable) {
    return text_starts_with_any(variable, STRINGS("CTEST_TEST_", "CTEST_CUSTOM_", "CTEST_PRESET",
                                                  "CTEST_TIME_LIMIT", "CTEST_BINARY_DIRECTORY"));
}

static bool apply_variables(struct ctest_invocation *invocation, const struct client *client,
                            struct error *err) {
    struct arena *arena = &invocation->driver->arena;
    string_list defines = invocation->options->client.defines;
    string_list overwrites = {0};
    ignored_list ignored = {0};
    strings_extend(arena, &overwrites, invocation->options->overwrites);
    if (client->source) {
        strings_format(arena, &overwrites, "SourceDirectory=%s", client->source);
    }
    for (size_t i = 0; i < defines.count; i++) {
        const char *name = arena_copy(arena, defines.items[i], strcspn(defines.items[i], ":="));
        const char *const *key = ROW_NAMED(keys, name);
        if (key) {
            strings_format(arena, &overwrites, "%s=%s", key[1], text_after(defines.items[i], "="));
        } else if (client->source && !invocation->options->folder &&
                   strings_contain(STRINGS("CTEST_PRESET", "CTEST_CONFIGURE_PRESET"), name)) {
            return FAIL(err, "-D %s: also give the preset's build folder, with --build-dir", name);
        } else if (!(client->steps & CTEST_STEPS_REAL) || bears_on_tests(name)) {
            ignored_add(arena, &ignored, name, "-D",
                        "tare's test and memcheck steps do not read it");
        }
    }
    invocation->request.ctest.overwrites = overwrites;
    return driver_ignore(invocation->driver, &invocation->request, ignored, err);
}

static void add_each(struct arena *arena, string_list *words, const char *flag,
                     string_list values) {
    for (size_t i = 0; i < values.count; i++) {
        STRINGS_ADD(arena, words, flag, values.items[i]);
    }
}

/* By itself, a later call finds only the files that have no index in their names. */
static void add_indexed_files(struct ctest_invocation *invocation, const struct client *client,
                              string_list *words) {
    struct arena *arena = &invocation->driver->arena;
    const char *folder =
        ctest_invocation_path(invocation, arena_format(arena, "Testing/%s", invocation->tag));
    const char *pattern = arena_format(arena, "*_%u.xml", (unsigned)client->index);
    add_each(arena, words, "--extra-submit", path_glob(arena, folder, pattern));
}

static string_list real_command(struct ctest_invocation *invocation, const struct client *client,
                                unsigned steps, const char *log) {
    struct arena *arena = &invocation->driver->arena;
    const struct ctest_options *options = invocation->options;
    const char *configuration = invocation->request.suites.configuration;
    string_list words = STRINGS_NEW(arena, invocation->real, "--test-dir", invocation->folder);
    /* ctest ends a Continuous build at once unless the same call has updated something. */
    if (strcmp(client->model, "Continuous") != 0 ||
        steps & (CTEST_STEP_START | CTEST_STEP_UPDATE)) {
        STRINGS_ADD(arena, &words, "-M", client->model);
    }
    add_each(arena, &words, "-T", client_name_steps(arena, steps));
    add_each(arena, &words, "-D", options->client.defines);
    add_each(arena, &words, "--overwrite", options->overwrites);
    add_each(arena, &words, "-C", STRINGS_NEW(arena, configuration));
    add_each(arena, &words, "-O", STRINGS_NEW(arena, log));
    STRINGS_ADD(arena, &words, options->display.is_quiet ? "-Q" : NULL,
                options->display.is_verbose ? "-VV" : NULL,
                options->client.keeps_plain ? "--no-compress-output" : NULL);
    strings_extend(arena, &words, client->for_all);
    if (steps & (CTEST_STEP_NOTES | CTEST_STEP_SUBMIT)) {
        strings_extend(arena, &words, client->for_last);
    }
    if (steps & CTEST_STEP_SUBMIT && client->index && invocation->tag) {
        add_indexed_files(invocation, client, &words);
    }
    return words;
}

static void take_log(struct ctest_invocation *invocation, const char *log) {
    struct error err;
    if (path_exists(log) &&
        !file_read_start(log, LARGEST_LOG, &invocation->console.for_log, &err)) {
        ctest_invocation_fail(invocation, err.message);
    }
    unlink(log);
}

/** Returns the real ctest's exit code. */
static int take_real_steps(struct ctest_invocation *invocation, const struct client *client,
                           unsigned steps) {
    struct driver *driver = invocation->driver;
    struct arena *arena = &driver->arena;
    const char *own_log = invocation->options->display.log_file;
    const char *log =
        own_log ? ctest_invocation_path(invocation, arena_format(arena, ".tare-log-%d", getpid()))
                : NULL;
    struct step step = {.command = real_command(invocation, client, steps, log),
                        .folder = path_absolute(arena, ".")};
    struct job job = {.steps = {&step, 1}, .on_terminal = true, .group = getpgrp()};
    ctest_console_flush(&invocation->console, ERROR_IGNORED);
    struct result result = pool_run_job(driver->pool, arena, &job, (struct ticker){0});
    if (log) {
        take_log(invocation, log);
    }
    if (!result.exited && !interrupt_signal()) {
        ctest_invocation_fail(invocation,
                              arena_format(arena, "%s: %s", invocation->real, result.reason));
    }
    return result.exited ? result.exit_code : CTEST_EXIT_NO_DASHBOARD;
}

/** Whether the update step has gone well, and found nothing new. */
static bool is_unchanged(struct ctest_invocation *invocation, const struct client *client) {
    struct arena *arena = &invocation->driver->arena;
    const char *name =
        arena_format(arena, "Testing/%s/Update%s.xml", invocation->tag, invocation->index);
    const char *text = file_read_or_empty(arena, ctest_invocation_path(invocation, name));
    return client->steps & CTEST_STEP_UPDATE && text[0] && !strstr(text, "<Updated>") &&
           !strstr(text, "Update command failed");
}

/** Takes the steps that are not tare's own, if there are any. False if the dashboard ends here. */
static bool delegate(struct ctest_invocation *invocation, const struct client *client,
                     unsigned steps) {
    int code = steps && !interrupt_signal() ? take_real_steps(invocation, client, steps) : 0;
    invocation->driver->status |= code;
    /* No step of the real ctest's sets the tests' bit, but a failure to start does. */
    return !(code & CTEST_EXIT_TESTS) && !interrupt_signal();
}

static void take_steps(struct ctest_invocation *invocation, const struct client *client) {
    struct driver *driver = invocation->driver;
    unsigned left = client->steps;
    struct error err;
    static const unsigned own[] = {CTEST_STEP_TEST, CTEST_STEP_MEMCHECK};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (!(left & own[i])) {
            continue;
        }
        if (!delegate(invocation, client, left & (own[i] - 1))) {
            return;
        }
        left &= ~(2 * own[i] - 1);
        if (!client_find_tag(invocation, client, &err)) {
            ctest_invocation_fail(invocation, err.message);
            driver->status |= CTEST_EXIT_NO_DASHBOARD;
            return;
        }
        if (strcmp(client->model, "Continuous") == 0 && is_unchanged(invocation, client)) {
            ctest_console_complain(&invocation->console,
                                   "tare: nothing was updated, so a Continuous "
                                   "build ends here");
            return;
        }
        if (!ctest_test_step(invocation, own[i] == CTEST_STEP_MEMCHECK)) {
            driver->status |= own[i] == CTEST_STEP_TEST ? CTEST_EXIT_TESTS : CTEST_EXIT_MEMCHECK;
        }
    }
    delegate(invocation, client, left);
}

bool ctest_dashboard_run(struct ctest_invocation *invocation, const struct client *client,
                         struct error *err) {
    struct driver *driver = invocation->driver;
    struct arena *arena = &driver->arena;
    unsigned others = client->steps & CTEST_STEPS_REAL;
    invocation->index = client->index ? arena_format(arena, "_%u", (unsigned)client->index) : "";
    invocation->real = others ? ctest_real_find(arena, invocation->folder) : NULL;
    if (others && !invocation->real) {
        return FAIL(err, "%s: " CTEST_NO_REAL,
                    strings_join(arena, client_name_steps(arena, others), ", "));
    }
    if (client->for_last.count && !(others & (CTEST_STEP_NOTES | CTEST_STEP_SUBMIT))) {
        driver_warn(driver, "without a submit step, --http-header and --http1.0 have no effect");
    }
    if (!apply_variables(invocation, client, err) || !driver_start(driver, err)) {
        return false;
    }
    if (!client->steps) {
        driver_warn(driver, "as in ctest, -M alone takes no step; add one with -T");
        return client_find_tag(invocation, client, err);
    }
    take_steps(invocation, client);
    return true;
}
