#include "drivers/run/devices.h"

#include "machine/gpu_needs.h"
#include "machine/gpu_tools.h"
#include "suites/ctest/resource_file.h"

/** Sets `path` to the run's resource file, or NULL, and `has_file` if there is one or a test will
 *  write one. */
static bool find_file(const struct test_set *tests, const char *chosen, const char **path,
                      bool *has_file, struct error *err) {
    *path = chosen;
    for (size_t i = 0; !chosen && i < tests->catalog.suites.count; i++) {
        const char *own = tests->catalog.suites.items[i]->resource_file;
        if (own && *path && strcmp(own, *path) != 0) {
            return FAIL(err,
                        "the suites name two resource files, %s and %s; choose one with "
                        "--resource-spec-file",
                        *path, own);
        }
        *path = own ? own : *path;
    }
    *has_file = *path != NULL;
    for (size_t i = 0; i < tests->graph.tests.count; i++) {
        const struct test *test = tests->graph.tests.items[i];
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

bool devices_plan(const struct execution *execution, struct device_plan *plan, struct error *err) {
    const struct request *request = execution->request;
    const struct gpu_options *options = &plan->options;
    *plan = (struct device_plan){.options = request->gpus};
    plan->options.timeout_scale = request->policy.timeout_scale;
    if (!find_file(execution->tests, request->resource_file, &plan->path, &plan->has_file, err) ||
        (plan->path && !devices_read(&execution->driver->arena, plan->path, &plan->of_file, err))) {
        return false;
    }
    plan->wants_gpus = !plan->has_file && gpu_needs_any(execution->tests->graph.tests, options);
    return true;
}

void devices_give(const struct device_plan *plan, device_list found, const char *why_none,
                  struct resources *resources) {
    resources_init(resources, plan->has_file ? plan->of_file : found);
    resources->why_none = why_none;
    resources->skips_unavailable = plan->options.skips_unavailable;
}

bool devices_settle(const struct execution *execution, const struct device_plan *plan,
                    bool found_any, const char *why_none, struct error *err) {
    struct driver *driver = execution->driver;
    enum gpu_supply supply = plan->has_file ? SUPPLY_FILE : found_any ? SUPPLY_FOUND : SUPPLY_NONE;
    size_t count =
        gpu_needs_settle(&driver->arena, execution->tests->graph.tests, &plan->options, supply);
    ignored_list ignored = {0};
    if (plan->has_file && (plan->options.names.count || plan->options.tests_per_gpu)) {
        ignored_add(&driver->arena, &ignored,
                    plan->options.names.count ? "--gpus" : "--tests-per-gpu", "the command line",
                    "the run has a resource file");
    }
    /* On a machine with no sign of a GPU this is just what ctest does. */
    if (count && gpu_tools_exist(&driver->arena)) {
        ignored_add(&driver->arena, &ignored, "RESOURCE_GROUPS",
                    arena_format(&driver->arena, "%zu test%s", count, number_plural(count)),
                    arena_format(&driver->arena, "no GPU was found: %s", why_none));
    }
    return driver_ignore(driver, execution->request, ignored, err);
}

bool devices_prepare(const struct execution *execution, struct resources *resources,
                     struct error *err) {
    struct driver *driver = execution->driver;
    test_list tests = execution->tests->graph.tests;
    struct device_plan plan;
    if (!devices_plan(execution, &plan, err)) {
        return false;
    }
    const char *why_none = NULL;
    device_list found = {0};
    if (plan.wants_gpus) {
        found = gpus_find(driver->pool, &driver->arena, &plan.options, &why_none);
    }
    if (!devices_settle(execution, &plan, found.count > 0, why_none, err)) {
        return false;
    }
    mpi_confine(&driver->arena, tests, execution->request->launcher.count > 0);
    mpi_try_launchers(driver->pool, &driver->arena, tests);
    devices_give(&plan, found, why_none, resources);
    return true;
}
