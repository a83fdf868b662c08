#include "drivers/run/devices.h"

#include "base/number.h"
#include "cli/command.h"
#include "machine/gpu_needs.h"
#include "machine/gpu_tools.h"
#include "machine/mpi.h"
#include "suites/ctest/resource_file.h"

bool devices_find_file(const struct session *session, const char **path, bool *has_file,
                       struct error *err) {
    *path = session->settings.resource_file;
    for (size_t i = 0; !session->settings.resource_file && i < session->catalog.suites.count; i++) {
        const char *own = session->catalog.suites.items[i]->resource_file;
        if (own && *path && strcmp(own, *path) != 0) {
            return FAIL(err,
                        "the suites name two resource files, %s and %s; choose one with "
                        "--resource-spec-file",
                        *path, own);
        }
        *path = own ? own : *path;
    }
    *has_file = *path != NULL;
    for (size_t i = 0; i < session->graph.tests.count; i++) {
        const struct test *test = session->graph.tests.items[i];
        if (test->resource_file && *has_file) {
            return FAIL(err, "the test %s generates a resource file, but the run already has one",
                        test->id);
        }
        *has_file = *has_file || test->resource_file;
    }
    return true;
}

bool devices_read(struct arena *arena, const char *path, device_list *devices, struct error *err) {
    if (!resource_file_read(arena, path, devices, err)) {
        return false;
    }
    gpus_adopt(arena, *devices);
    return true;
}

void devices_warn_of_options(const struct gpu_options *options, bool has_file) {
    if (has_file && (options->names.count || options->tests_per_gpu)) {
        command_warn("--gpus and --tests-per-gpu are ignored, since the run has a resource file");
    }
}

void devices_warn_of_ignored(struct arena *arena, size_t count, const char *why_none) {
    /* On a machine with no sign of a GPU this is just what ctest does. */
    if (count && gpu_tools_exist(arena)) {
        command_warn(arena_format(arena,
                                  "the RESOURCE_GROUPS of %zu test%s are ignored, since no GPU was "
                                  "found: %s",
                                  count, number_plural(count), why_none));
    }
}

bool devices_prepare(struct session *session, struct resources *resources, struct error *err) {
    struct arena *arena = &session->arena;
    struct gpu_options *options = &session->settings.gpus;
    test_list tests = session->graph.tests;
    const char *path = NULL;
    bool has_file = false;
    device_list devices = {0};
    if (!devices_find_file(session, &path, &has_file, err) ||
        (path && !devices_read(arena, path, &devices, err))) {
        return false;
    }
    const char *why_none = NULL;
    options->timeout_scale = session->settings.policy.timeout_scale;
    devices_warn_of_options(options, has_file);
    if (!has_file && gpu_needs_any(tests, options)) {
        devices = gpus_find(session->pool, arena, options, &why_none);
    }
    enum gpu_supply supply = has_file ? SUPPLY_FILE : devices.count ? SUPPLY_FOUND : SUPPLY_NONE;
    devices_warn_of_ignored(arena, gpu_needs_settle(arena, tests, options, supply), why_none);
    mpi_confine(arena, tests, session->settings.launcher.count > 0);
    mpi_try_launchers(session->pool, arena, tests);
    resources_init(resources, devices);
    resources->why_none = why_none;
    resources->skips_unavailable = options->skips_unavailable;
    return true;
}

void devices_choose_launcher(struct session *session) {
    const struct settings *settings = &session->settings;
    /* A run with --slurm chooses its own. */
    if ((session->is_listing || !settings->slurm.on) && mpi_is_wanted(session->graph.tests)) {
        struct mpi_launcher launcher =
            mpi_find(session->pool, &session->arena, settings->launcher, settings->slurm.on);
        mpi_settle(&session->arena, session->graph.tests, &launcher,
                   settings->gpus.skips_unavailable);
    }
}
