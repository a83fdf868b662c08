/* The driver of `tare submit`. */
#include "base/escape.h"
#include "drivers/drivers.h"
#include "drivers/stored/parts.h"
#include "model/suite_path.h"
#include "os/interrupt.h"
#include "report/cdash/cdash.h"
#include "store/load.h"
#include "store/merge.h"
#include "suites/ctest/settings.h"
#include "suites/project/machine.h"

#include <strings.h>

static void warn(void *driver, const char *text) {
    driver_warn(driver, "%s", text);
}

/** Looks in the source and the build folder of each suite, and then in the current folder. */
static bool find_config(struct arena *arena, const struct run *run, struct cdash_config *config,
                        struct error *err) {
    string_list folders = {0};
    STRINGS_ADD(arena, &folders, run->build.folder);
    for (size_t i = 0; i < run->suites.count; i++) {
        LIST_PUSH(arena, &folders, suite_path(arena, run->suites.items[i]));
    }
    LIST_PUSH(arena, &folders, ".");
    for (size_t i = 0; i < folders.count && !config->url && !config->unsure; i++) {
        const char *source = ctest_read_cache(arena, folders.items[i], "CMAKE_HOME_DIRECTORY");
        const char *nightly_start = config->nightly_start;
        if (!cdash_read_config(arena, source, folders.items[i], config, err)) {
            return false;
        }
        config->nightly_start = nightly_start ? nightly_start : config->nightly_start;
    }
    return true;
}

/** Takes from CTestConfig.cmake what neither the flags nor the run say. */
static bool complete_request(struct arena *arena, const struct run *run,
                             struct cdash_request *request, struct error *err) {
    /* A run of `tare ci` has already asked the service. */
    if (!request->change_id && !run->dashboard.change_id && !run->build.stamp) {
        request->change_id = machine_pull_request(arena);
    }
    bool needs_url = !request->url && !run->build.cdash;
    bool needs_start =
        request->group && strcasecmp(request->group, "Nightly") == 0 && !run->build.nightly_start;
    struct cdash_config config = {0};
    if ((needs_url || needs_start) && !find_config(arena, run, &config, err)) {
        return false;
    }
    request->url = needs_url ? config.url : request->url;
    request->nightly_start = needs_start ? config.nightly_start : NULL;
    if (needs_url && config.unsure) {
        return FAIL(err, "%s: only CMake can work out this address; give it with --url",
                    config.unsure);
    }
    return !needs_url || config.url ||
           FAIL(err, "there is no address to submit to: the run has none, and no "
                     "CTestConfig.cmake gives one; give it with --url");
}

/* A tree that is no longer there has nothing to say. */
static bool name_ignored(struct driver *driver, const struct request *request,
                         const struct run *run, struct error *err) {
    struct arena *arena = &driver->arena;
    ignored_list ignored = {0};
    for (size_t i = 0; i <= run->suites.count; i++) {
        const char *folder =
            i < run->suites.count ? suite_path(arena, run->suites.items[i]) : run->build.folder;
        struct ctest_settings settings = {0};
        if (folder && ctest_settings_read_keys(arena, folder, &settings, err)) {
            ctest_settings_note(&settings, CTEST_SUBMITTING, &ignored);
        }
    }
    return driver_ignore(driver, request, ignored, err);
}

static const struct recording *merge(struct driver *driver, struct parts *parts) {
    const struct recording *first = parts->runs.items;
    struct run *run = &parts->merged.run;
    if (parts->runs.count == 1) {
        return first;
    }
    merge_runs(first, parts->runs.count, &parts->merged);
    run->suites = first->run.suites;
    run->host = run->host ? run->host : first->run.host;
    for (size_t i = 0; i < run->problems.count; i++) {
        driver_warn(driver, "this will show as a failed test: %s", run->problems.items[i]);
    }
    return &parts->merged;
}

static bool submit(struct driver *driver, const struct request *request,
                   const struct recording *recording, struct error *err) {
    const struct build_settings *build = &request->build;
    const struct submit_options *options = &request->submit;
    struct cdash_patience patience = {options->timeout, options->retries.value,
                                      options->retry_delay};
    struct cdash_request submission = {
        .url = build->cdash,
        .token_file = build->token_file,
        .group = build->group,
        .site = build->site,
        .build_name = build->name,
        .change_id = options->change_id,
        .store = driver->store,
        .replaces = options->replaces,
        .most_passed_output = build->most_passed_output,
        .most_failed_output = options->most_failed_output,
        .patience = &patience,
        .note = warn,
        .context = driver,
    };
    const char *receipt = NULL;
    if (!load_check_verdicts(&recording->run, recording->run.id, err) ||
        !complete_request(&driver->arena, &recording->run, &submission, err) ||
        !name_ignored(driver, request, &recording->run, err) || !interrupt_catch(err) ||
        !cdash_submit(&driver->arena, recording, &submission, &receipt, err)) {
        return false;
    }
    escape_line(&driver->text, slice_of(receipt));
    buffer_put(&driver->text, '\n');
    return true;
}

bool drive_submit(struct driver *driver, const struct request *request, struct error *err) {
    struct parts parts = {0};
    bool ok = parts_load(&parts, driver, request->operands, "last", err) &&
              submit(driver, request, merge(driver, &parts), err);
    parts_destroy(&parts);
    return ok;
}
