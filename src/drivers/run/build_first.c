#include "drivers/run/build_first.h"

#include "drivers/run/test_set.h"
#include "os/file.h"
#include "os/host.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "suites/ctest/settings.h"

#include <stdlib.h>
#include <unistd.h>

/** Sets `tree` to the top of the build folder that the suite at `path` has, or NULL. */
static bool find_tree(struct driver *driver, const struct request *request, const char *path,
                      const char **tree, struct error *err) {
    struct arena *arena = &driver->arena;
    const char *file = request->suites.tool ? NULL : project_file_of(arena, path);
    const char *folder = path_absolute(arena, path);
    if (file) {
        struct project *project = ARENA_NEW(arena, struct project, 1);
        struct project_request asked = {.pool = driver->pool,
                                        .source = path_folder(arena, path_absolute(arena, file)),
                                        .file = file,
                                        .words = request->project_words,
                                        .settings = request->build,
                                        .nameless = true};
        if (!project_load(project, arena, &asked, err)) {
            return false;
        }
        folder = project->settings.folder;
    }
    *tree = folder ? ctest_find_cache(arena, folder) : NULL;
    return true;
}

static string_list command_for(struct arena *arena, const struct request *request,
                               const char *tree) {
    const char *own = ctest_read_cache(arena, tree, "CMAKE_COMMAND");
    const char *type =
        request->suites.configuration ? request->suites.configuration : request->build.type;
    string_list words = {0};
    STRINGS_ADD(arena, &words, own && path_is_file(own) ? own : "cmake", "--build", tree,
                type ? "--config" : NULL, type);
    if (!getenv("CMAKE_BUILD_PARALLEL_LEVEL")) {
        STRINGS_ADD(arena, &words, "--parallel", arena_format(arena, "%u", host_cpu_count()));
    }
    return words;
}

/* The build has the terminal, for its progress and colours, but standard output may be a report. */
static bool build(struct driver *driver, const struct request *request, const char *tree,
                  struct error *err) {
    struct arena *arena = &driver->arena;
    bool is_quiet = request->reports.verbosity == VERBOSITY_QUIET;
    struct step step = {.folder = tree};
    STRINGS_ADD(arena, &step.command, "/bin/sh", "-c", "exec \"$@\" >&2 </dev/null", "sh");
    strings_extend(arena, &step.command, command_for(arena, request, tree));
    struct job job = {.steps = {&step, 1},
                      .max_output = UINT64_MAX,
                      .output_folder = file_temporary_folder(),
                      .on_terminal = !is_quiet,
                      .group = is_quiet ? 0 : getpgrp()};
    struct result result = pool_run_job(driver->pool, arena, &job, (struct ticker){0});
    if (result.status == STATUS_PASS) {
        return true;
    }
    if (result.output.length) {
        driver->tell(arena_format(arena, "the build printed:\n%.*s", (int)result.output.length,
                                  result.output.data));
    }
    return FAIL(err, "the build of %s failed (%s), so no test was run", tree,
                interrupt_signal() ? "interrupted" : result.reason);
}

bool build_first(struct driver *driver, const struct request *request, struct error *err) {
    operand_list operands = test_set_operands(&driver->arena, request);
    string_list built = {0};
    for (size_t i = 0; i < operands.count; i++) {
        const char *tree = NULL;
        if (!find_tree(driver, request, operands.items[i].path, &tree, err)) {
            return false;
        }
        if (tree && !strings_contain(built, tree)) {
            LIST_PUSH(&driver->arena, &built, tree);
            if (!build(driver, request, tree, err)) {
                return false;
            }
        }
    }
    return built.count || FAIL(err, "--build: no suite has a build folder that CMake has "
                                    "configured; `tare ci` configures one");
}
