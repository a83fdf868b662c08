#include "drivers/ctest/choose.h"

#include "base/text.h"
#include "drivers/ctest/checkpoint.h"
#include "drivers/ctest/filing.h"
#include "drivers/run/ctest_filter.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "plan/ctest_select.h"
#include "plan/select.h"
#include "suites/ctest/suite.h"

enum {
    LARGEST_LIST = 256 << 20
};

struct choosing {
    struct ctest_invocation *invocation;
    const struct request *request;
    struct ctest_plan *plan;
    bool needs_graph;
};

/** Leaves `lines` NULL if there is no such flag. */
static bool read_lines(struct ctest_invocation *invocation, const char *typed,
                       const string_list **lines, struct error *err) {
    struct arena *arena = &invocation->driver->arena;
    const char *path = ctest_invocation_path(invocation, typed);
    string_list *all = ARENA_NEW(arena, string_list, 1);
    struct buffer text = {0};
    bool ok = !path || text_read_file(path, LARGEST_LIST, &text, err);
    struct slice rest = buffer_slice(&text);
    for (struct slice line; ok && text_next_line(&rest, &line);) {
        LIST_PUSH(arena, all, arena_copy(arena, line.data, line.length));
    }
    buffer_destroy(&text);
    *lines = path ? all : NULL;
    return ok;
}

static void add_to_tests(const struct ctest_options *options, struct catalog *catalog,
                         test_list tests) {
    struct arena *arena = &catalog->arena;
    for (size_t i = 0; options->arguments.count && i < tests.count; i++) {
        struct step *step = &tests.items[i]->steps.items[0];
        string_list command = {0};
        strings_extend(arena, &command, step->command);
        strings_extend(arena, &command, options->arguments);
        step->command = command;
    }
    if (options->is_unattended || options->client.is_on) {
        STRINGS_ADD(arena, &catalog->suites.items[0]->environment, "CTEST_INTERACTIVE_DEBUG_MODE",
                    "DART_TEST_FROM_DART=1", "DASHBOARD_TEST_FROM_CTEST=" CTEST_VERSION);
    }
}

/** By index: those of CTEST_CUSTOM_MEMCHECK_IGNORE, which ctest does not even number. */
static const bool *mark_unchecked(struct catalog *catalog) {
    bool *marks = ARENA_NEW(&catalog->arena, bool, catalog->tests.count);
    for (size_t i = 0; i < catalog->tests.count; i++) {
        marks[i] = string_equal(catalog->tests.items[i]->skip_reason, CTEST_NOT_FOR_MEMCHECK);
    }
    return marks;
}

static bool select_as_ctest(void *context, struct catalog *catalog, const struct named_tests *named,
                            test_list *tests, struct error *err) {
    struct choosing *choosing = context;
    struct ctest_invocation *invocation = choosing->invocation;
    struct ctest_plan *plan = choosing->plan;
    const struct ctest_options *options = invocation->options;
    bool *unwanted = ARENA_NEW(&catalog->arena, bool, catalog->tests.count);
    struct ctest_choice choice = {
        .filter = &choosing->request->filter, .own = &options->filter, .unwanted = unwanted};
    size_t *numbers = NULL;
    choice.absent = plan->is_memcheck ? mark_unchecked(catalog) : NULL;
    if (!ctest_filter_read_numbers(&catalog->arena, invocation->folder, &options->filter,
                                   &choice.numbers, err) ||
        !read_lines(invocation, options->filter.only_file, &choice.only, err) ||
        !read_lines(invocation, options->filter.exclude_file, &choice.excluded, err) ||
        !ctest_filter_mark_unwanted(choice.filter, catalog, named, unwanted, err) ||
        !ctest_select_number(catalog, &choice, &numbers, err)) {
        return false;
    }
    plan->numbers = numbers;
    for (size_t i = 0; i < catalog->tests.count; i++) {
        plan->total += numbers[i] > 0;
    }
    if (options->fails_over && options->action == CTEST_RUN_TESTS) {
        checkpoint_read(plan, catalog->tests, unwanted);
    }
    bool *failed =
        options->reruns_failed ? ARENA_NEW(&catalog->arena, bool, catalog->tests.count) : NULL;
    choice.failed = failed;
    if ((failed && !filing_read_failed(invocation, catalog->tests, numbers, failed, err)) ||
        !ctest_select_tests(catalog, &choice, numbers, &plan->tests, err)) {
        return false;
    }
    add_to_tests(options, catalog, plan->tests);
    *tests = choosing->needs_graph ? plan->tests : (test_list){0};
    return true;
}

bool ctest_choose(struct ctest_invocation *invocation, const struct request *request,
                  struct test_set *set, struct ctest_plan *plan, struct error *err) {
    const struct ctest_options *options = invocation->options;
    /* As in ctest, tests that wait for each other in a circle can still be listed. */
    struct choosing choosing = {invocation, request, plan,
                                options->action == CTEST_RUN_TESTS || request->shard.text};
    if (!ctest_suite_fits(&invocation->driver->arena, invocation->folder, NULL) &&
        !path_exists(ctest_invocation_path(invocation, "DartTestfile.txt"))) {
        return true;
    }
    set->select = select_as_ctest;
    set->keeps_declarations = options->action == CTEST_LIST_AS_JSON;
    set->select_context = &choosing;
    bool ok = test_set_choose(set, invocation->driver, request, NULL, err);
    plan->tests = choosing.needs_graph ? set->graph.tests : plan->tests;
    set->select_context = NULL;
    return ok;
}
