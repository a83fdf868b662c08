#include "drivers/run/launchers.h"

#include "machine/binding.h"
#include "machine/launcher.h"
#include "os/path_lookup.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/settings.h"

static string_list cached_list(struct arena *arena, const char *folder, const char *name) {
    const char *value = folder ? ctest_read_cache(arena, folder, name) : NULL;
    string_list list = {0};
    cmake_split_list(arena, value ? value : "", &list);
    return list;
}

static struct launcher_hints read_hints(struct arena *arena, const struct suite *suite) {
    const char *top = ctest_find_cache(arena, suite->folder);
    struct launcher_hints hints = {.executable = cached_list(arena, top, "MPIEXEC_EXECUTABLE")};
    if (hints.executable.count) {
        hints.count_flag = cached_list(arena, top, "MPIEXEC_NUMPROC_FLAG");
        hints.preflags = cached_list(arena, top, "MPIEXEC_PREFLAGS");
    }
    return hints;
}

static void note(struct arena *arena, ignored_list *list, const struct test *test,
                 const char *setting, const char *why, const char *outcome) {
    ignored_add(arena, list, setting, test->place ? test->place : test->suite->path,
                arena_format(arena, "in the test %s %s, so %s", test->id, why, outcome));
}

static void read_test(struct test_set *set, struct arena *arena, struct test *test,
                      const struct launcher_hints *hints, bool counts_ranks) {
    bool counts = counts_ranks && !test->needs.slots;
    for (size_t i = 0; i < test->steps.count; i++) {
        struct step *step = &test->steps.items[i];
        struct launcher_reading reading;
        if (step->launcher.count || !launcher_read(arena, step->command, hints, &reading)) {
            continue;
        }
        step->launcher_length = (unsigned)reading.length;
        step->launcher_start = (unsigned)reading.start;
        if (reading.trouble) {
            note(arena, &set->unwrapped, test, "the MPI launcher", reading.trouble,
                 "tools go around the launcher, and not around each rank");
        }
        if (counts && !reading.ranks) {
            note(arena, &set->uncounted, test, "the number of MPI ranks",
                 reading.trouble ? reading.trouble : "the launcher's options do not give it",
                 "it takes one job slot; PROCESSORS says how many it needs");
        }
        if (counts && reading.ranks > test->needs.slots) {
            test->needs.slots = reading.ranks;
        }
    }
}

void launchers_find(struct test_set *set, struct arena *arena, const struct request *request) {
    struct launcher_hints *hints =
        ARENA_NEW(arena, struct launcher_hints, set->catalog.suites.count);
    for (size_t i = 0; i < set->catalog.suites.count; i++) {
        hints[i] = read_hints(arena, set->catalog.suites.items[i]);
    }
    for (size_t i = 0; i < set->graph.tests.count; i++) {
        struct test *test = set->graph.tests.items[i];
        if (!test->skip_reason) {
            read_test(set, arena, test, &hints[test->suite->index], !request->ranks_are_free);
        }
    }
}

struct core_count {
    struct pool *pool;
    bool was_asked;
    unsigned count;
    struct error why_none;
};

static unsigned count_cores(void *context) {
    struct core_count *cores = context;
    if (!cores->was_asked) {
        cores->was_asked = true;
        cores->count = pool_count_cores(cores->pool, &cores->why_none);
    }
    return cores->count;
}

bool launchers_settle(struct execution *execution, struct error *err) {
    struct arena *arena = &execution->driver->arena;
    const struct test_set *set = execution->tests;
    const struct policy *policy = &execution->policy;
    test_list tests = set->graph.tests;
    struct core_count found = {.pool = execution->driver->pool};
    if (execution->request->slurm.on) {
        found = (struct core_count){.was_asked = true, .count = BINDING_CORES_UNKNOWN};
    }
    binding_settle(tests, policy->jobs, count_cores, &found);
    execution->local.node.resources.cores = found.count;

    ignored_list ignored = {0};
    for (size_t i = 0; found.was_asked && !found.count && i < tests.count; i++) {
        const struct test *test = tests.items[i];
        if (test->needs.wants_affinity && !test->skip_reason) {
            ignored_add(arena, &ignored, "PROCESSOR_AFFINITY",
                        test->place ? test->place : test->suite->path, found.why_none.message);
        }
    }
    if (policy->wrapper.count || policy->debugger.count || policy->times_gpu ||
        instruments_in_use(&execution->work.instruments)) {
        ignored_extend(arena, &ignored, set->unwrapped);
    }
    if (policy->jobs > 1 && tests.count > 1) {
        ignored_extend(arena, &ignored, set->uncounted);
    }
    return driver_ignore(execution->driver, execution->request, ignored, err);
}
