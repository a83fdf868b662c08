/* Which of the catalog's tests an earlier run leaves to do. */
#include "drivers/run/earlier_run.h"
#include "plan/fixture.h"
#include "store/compare.h"

/** For each test of the earlier run, its index in the catalog. */
static const size_t *match_earlier(const struct recording *earlier, struct catalog *catalog) {
    return compare_match(&catalog->arena, earlier->run.tests,
                         test_ids(&catalog->arena, catalog->tests));
}

string_list earlier_run_listed(struct arena *arena, const struct run *run) {
    bool had_list = strings_contain(run->selection, "--rerun-failed");
    for (size_t i = 0; i < run->selection.count; i++) {
        had_list = had_list || strstr(run->selection.items[i], "-from-file");
    }
    string_list listed = {0};
    for (size_t i = 0; had_list && i < run->tests.count; i++) {
        LIST_PUSH(arena, &listed, arena_string(arena, run->tests.items[i]));
    }
    return listed;
}

bool earlier_run_failures(const struct recording *earlier, struct catalog *catalog,
                          const bool **failed, struct error *err) {
    const size_t *matches = match_earlier(earlier, catalog);
    bool *marks = ARENA_NEW(&catalog->arena, bool, catalog->tests.count);
    bool any = false;
    for (size_t i = 0; i < earlier->tests.count; i++) {
        const struct result *result = earlier->tests.items[i]->result;
        if (!status_fails(result->status) && !result_fails_run(result)) {
            continue;
        }
        if (matches[i] == COMPARE_UNMATCHED) {
            catalog_warn(catalog, "--rerun-failed: %s failed, and is no longer a test", result->id);
        } else {
            marks[matches[i]] = true;
            any = true;
        }
    }
    *failed = marks;
    return any ||
           FAIL(err, "no test is selected: --rerun-failed finds no test that failed in the run %s",
                earlier->run.id);
}

bool earlier_run_remainder(const struct recording *earlier, struct catalog *catalog,
                           test_list *tests, size_t **places, struct error *err) {
    struct arena *arena = &catalog->arena;
    const size_t *matches = match_earlier(earlier, catalog);
    bool *chosen = ARENA_NEW(arena, bool, earlier->tests.count);
    test_list all = {0};
    for (size_t i = 0; i < earlier->tests.count; i++) {
        if (matches[i] == COMPARE_UNMATCHED) {
            return FAIL(err,
                        "--resume: the run %s has a test %s, and the suite no longer does; run "
                        "without --resume",
                        earlier->run.id, earlier->run.tests.items[i]);
        }
        struct test *test = catalog->tests.items[matches[i]];
        /* It may have been matched in spite of an address in its name. */
        test->id = earlier->run.tests.items[i];
        chosen[i] = earlier->tests.items[i]->result->status == STATUS_NOT_RUN;
        LIST_PUSH(arena, &all, test);
    }
    if (!earlier->run.selection.count && !earlier->run.shard && catalog->tests.count > all.count) {
        return FAIL(err,
                    "--resume: the suite has tests that the run %s lacks; run without --resume",
                    earlier->run.id);
    }
    /* What the setups made may have ended with the first part of the run, so they run again. */
    fixture_choose_whole(all, chosen);
    *places = ARENA_NEW(arena, size_t, all.count);
    *tests = (test_list){0};
    for (size_t i = 0; i < all.count; i++) {
        if (chosen[i]) {
            (*places)[tests->count] = i;
            LIST_PUSH(arena, tests, all.items[i]);
        }
    }
    return true;
}
