/* Which of the catalog's tests a recalled run leaves to do. */
#include "drivers/run/earlier_run.h"
#include "plan/fixture.h"
#include "store/compare.h"

/** For each test of the earlier run, its index in the catalog. */
static const size_t *match_earlier(struct session *session) {
    return compare_match(&session->arena, session->earlier.run.tests,
                         test_ids(&session->arena, session->catalog.tests));
}

bool earlier_run_failures(struct session *session, struct error *err) {
    const struct recording *earlier = &session->earlier;
    const size_t *matches = match_earlier(session);
    bool *failed = ARENA_NEW(&session->arena, bool, session->catalog.tests.count);
    bool any = false;
    for (size_t i = 0; i < earlier->tests.count; i++) {
        const struct result *result = earlier->tests.items[i]->result;
        if (!status_fails(result->status) && !result_fails_run(result)) {
            continue;
        }
        if (matches[i] == COMPARE_UNMATCHED) {
            catalog_warn(&session->catalog, "--rerun-failed: %s failed, and is no longer a test",
                         result->id);
        } else {
            failed[matches[i]] = true;
            any = true;
        }
    }
    session->named.failed = failed;
    return any ||
           FAIL(err, "no test is selected: --rerun-failed finds no test that failed in the run %s",
                earlier->run.id);
}

bool earlier_run_remainder(struct session *session, test_list *tests, struct error *err) {
    struct arena *arena = &session->arena;
    const struct recording *earlier = &session->earlier;
    const size_t *matches = match_earlier(session);
    bool *chosen = ARENA_NEW(arena, bool, earlier->tests.count);
    test_list all = {0};
    for (size_t i = 0; i < earlier->tests.count; i++) {
        if (matches[i] == COMPARE_UNMATCHED) {
            return FAIL(err,
                        "--resume: the run %s has a test %s, and the suite no longer does; run "
                        "without --resume",
                        earlier->run.id, earlier->run.tests.items[i]);
        }
        struct test *test = session->catalog.tests.items[matches[i]];
        /* It may have been matched in spite of an address in its name. */
        test->id = earlier->run.tests.items[i];
        chosen[i] = earlier->tests.items[i]->result->status == STATUS_NOT_RUN;
        LIST_PUSH(arena, &all, test);
    }
    if (!earlier->run.selection.count && !earlier->run.shard &&
        session->catalog.tests.count > all.count) {
        return FAIL(err,
                    "--resume: the suite has tests that the run %s lacks; run without --resume",
                    earlier->run.id);
    }
    /* What the setups made may have ended with the first part of the run, so they run again. */
    fixture_choose_whole(all, chosen);
    session->places = ARENA_NEW(arena, size_t, all.count);
    *tests = (test_list){0};
    for (size_t i = 0; i < all.count; i++) {
        if (chosen[i]) {
            session->places[tests->count] = i;
            LIST_PUSH(arena, tests, all.items[i]);
        }
    }
    return true;
}
