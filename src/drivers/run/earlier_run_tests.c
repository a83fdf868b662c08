/* Which of the catalog's tests an earlier run leaves to do. */
#include "drivers/run/earlier_run.h"
#include "plan/fixture.h"
#include "store/compare.h"

bool earlier_run_had_list(const struct run *run) {
    bool had_list = strings_contain(run->selection, "--rerun-failed");
    for (size_t i = 0; i < run->selection.count; i++) {
        had_list = had_list || strstr(run->selection.items[i], "-from-file");
    }
    return had_list;
}

bool earlier_run_check_failed(string_list failed, const char *newest, struct error *err) {
    return failed.count ||
           FAIL(err,
                "no test is selected: --rerun-failed finds no test that failed in the run %s, "
                "or before it and has not run since",
                newest);
}

bool earlier_run_failures(const struct earlier_choice *earlier, struct catalog *catalog,
                          const bool **failed, struct error *err) {
    struct arena *arena = &catalog->arena;
    string_list ids = earlier->failed;
    const size_t *matches = compare_match(arena, ids, test_ids(arena, catalog->tests));
    bool *marks = ARENA_NEW(arena, bool, catalog->tests.count);
    string_list left = {0};
    for (size_t i = 0; i < ids.count; i++) {
        if (matches[i] == COMPARE_UNMATCHED) {
            catalog_warn(catalog, "--rerun-failed: %s failed, and is no longer a test",
                         ids.items[i]);
        } else {
            marks[matches[i]] = true;
            LIST_PUSH(arena, &left, ids.items[i]);
        }
    }
    *failed = marks;
    return earlier_run_check_failed(left, earlier->newest, err);
}

bool earlier_run_remainder(const struct recording *earlier, bool is_filtered,
                           struct catalog *catalog, test_list *tests, size_t **places,
                           struct error *err) {
    struct arena *arena = &catalog->arena;
    const size_t *matches =
        compare_match(arena, earlier->run.tests, test_ids(arena, catalog->tests));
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
    if (!is_filtered && !earlier->run.selection.count && !earlier->run.shard &&
        catalog->tests.count > all.count) {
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
