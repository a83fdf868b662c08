/* The engine against a fake executor: retries, repeats, turns, stopping, cancelling, lost nodes. */
#include "engine/engine.h"
#include "fake_executor.h"
#include "os/interrupt.h"
#include "plan/priority.h"
#include "suites.h"

#include <signal.h>

/** A run, and what was heard of it. */
struct rig {
    struct arena *arena;
    struct fake_executor fake;
    test_list tests;
    struct policy policy;
    struct work work;
    const char *log_fails_at; /**< A listener fails at the first attempt or result of this test. */
    int signals[FAKE_MOST_TESTS]; /**< By position: one that comes as the test starts. */

    bool has_passed;
    size_t problems;
    const char *losses;
    const char *calls;
    struct buffer heard; /**< "t0:pass" for a result, and "(t0:fail)" for an earlier attempt. */
    const char *events;
    unsigned result_counts[FAKE_MOST_TESTS];
    struct result results[FAKE_MOST_TESTS];
};

/** `scripts` has one for each test, with blanks between them. */
static struct rig *rig_create(struct arena *arena, size_t nodes, unsigned slots,
                              const char *scripts) {
    struct rig *rig = ARENA_NEW(arena, struct rig, 1);
    *rig = (struct rig){.arena = arena, .policy = {.jobs = (unsigned)nodes * slots}};
    rig->work.attempts = attempts_repeat(&rig->policy.repeat);
    fake_init(&rig->fake, nodes, slots);
    size_t count = 0;
    for (char *rest = (char *)arena_string(arena, scripts); rest;) {
        rig->fake.scripts[count++] = strsep(&rest, " ");
    }
    rig->tests = plain_tests(arena, count);
    return rig;
}

static bool hear(void *state, const struct event *event, struct error *err) {
    struct rig *rig = state;
    const struct result *result = event->result;
    (void)err;
    if (event->kind == EVENT_ATTEMPT) {
        assert_int_equal(rig->result_counts[result->position], 0);
        buffer_format(&rig->heard, " (%s:%s)", result->id, status_name(result->status));
    } else if (event->kind == EVENT_RESULT) {
        buffer_format(&rig->heard, " %s:%s", result->id, status_name(result->status));
        rig->result_counts[result->position]++;
        rig->results[result->position] =
            (struct result){.status = result->status,
                            .attempts = result->attempts,
                            .host = result->host,
                            .cause = cause_copy(rig->arena, result->cause)};
    }
    return true;
}

static bool make_trouble(void *state, const struct event *event, struct error *err) {
    const struct rig *rig = state;
    if (event->kind == EVENT_TEST_STARTED && rig->signals[event->position]) {
        raise(rig->signals[event->position]);
    }
    return !rig->log_fails_at || !event->result ||
           strcmp(event->result->id, rig->log_fails_at) != 0 || FAIL(err, "the disk is full");
}

static void rig_run(struct rig *rig) {
    struct arena *arena = rig->arena;
    size_t count = rig->tests.count;
    struct graph graph;
    struct error err;
    assert_true(graph_init(&graph, rig->tests, &err));
    struct work *work = &rig->work;
    work->executor = &rig->fake.executor;
    work->graph = &graph;
    size_t *places = ARENA_NEW(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        places[i] = i;
    }
    work->places = places;
    work->order = priority_as_declared(arena, &graph);
    work->pasts = ARENA_NEW(arena, struct test_past, count);
    work->past_seconds = ARENA_NEW(arena, double, count);
    work->seconds = ARENA_NEW(arena, double, count);
    struct stream stream = {.run = {.tests = test_ids(arena, rig->tests)}};
    stream_listen(&stream, (struct listener){hear, rig});
    stream_listen(&stream, (struct listener){make_trouble, rig});

    engine_run(NULL, work, &rig->policy, &stream);

    assert_int_equal(rig->fake.finishes, 1);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(rig->result_counts[i], 1);
    }
    rig->has_passed = run_has_passed(&stream.run);
    rig->problems = stream.run.problems.count;
    rig->losses = strings_join(arena, stream.run.losses, " ");
    rig->calls = buffer_finish(&rig->fake.calls, arena);
    rig->events = buffer_finish(&rig->heard, arena);
    work->graph = NULL;
    stream_destroy(&stream);
    graph_destroy(&graph);
}

/** Runs it, and compares what the executor was asked to do and what the listeners heard. */
#define EXPECT(rig, expected_calls, expected_events)                                               \
    do {                                                                                           \
        rig_run(rig);                                                                              \
        assert_string_equal((rig)->calls, " " expected_calls);                                     \
        assert_string_equal((rig)->events, " " expected_events);                                   \
    } while (0)

/** The first test sets up a fixture that the last cleans up and the others use. */
static void add_fixture(struct rig *rig) {
    static const char *name = "server";
    for (size_t i = 0; i < rig->tests.count; i++) {
        struct test *test = rig->tests.items[i];
        *(i == 0                     ? &test->fixtures.sets_up
          : i + 1 < rig->tests.count ? &test->fixtures.required
                                     : &test->fixtures.cleans_up) = (string_list){&name, 1};
    }
}

UNIT(a_retry_that_passes_is_flaky) {
    struct rig *rig = rig_create(arena, 1, 1, "FTP P");
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_PASS, 5};
    EXPECT(rig, "+t0 +t0 +t0 +t1", "(t0:fail) (t0:timeout) t0:flaky t1:pass");
    assert_int_equal(rig->results[0].attempts, 3);
    assert_int_equal(rig->results[0].cause.kind, CAUSE_RETRIED);
    assert_true(rig->has_passed);
}

UNIT(retries_run_out_and_hide_no_missed_budget_skip_or_error) {
    struct rig *rig = rig_create(arena, 1, 1, "FFP BP SP XP");
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_PASS, 2};
    EXPECT(rig, "+t0 +t0 +t1 +t2 +t3", "(t0:fail) t0:fail t1:fail t2:skip t3:error");
    assert_int_equal(rig->results[3].cause.kind, CAUSE_SYSTEM);
}

UNIT(after_timeout_only_a_timeout_is_retried) {
    struct rig *rig = rig_create(arena, 1, 1, "TP FP");
    rig->policy.repeat = (struct repeat){REPEAT_AFTER_TIMEOUT, 3};
    EXPECT(rig, "+t0 +t0 +t1", "(t0:timeout) t0:flaky t1:fail");
}

UNIT(repeats_end_at_the_first_failure) {
    struct rig *rig = rig_create(arena, 1, 1, "PFP P");
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_FAIL, 3};
    EXPECT(rig, "+t0 +t0 +t1 +t1 +t1", "(t0:pass) t0:fail (t1:pass) (t1:pass) t1:pass");
}

UNIT(a_debugged_test_runs_once) {
    struct rig *rig = rig_create(arena, 1, 1, "FP");
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_PASS, 3};
    rig->work.debugged = rig->tests.items[0];
    EXPECT(rig, "+t0", "t0:fail");
}

UNIT(stop_on_failure_lets_running_tests_end_and_cleans_up) {
    struct rig *rig = rig_create(arena, 1, 2, "P F P P P");
    add_fixture(rig);
    rig->policy.stop_on_failure = true;
    EXPECT(rig, "+t0 +t1 +t2 +t4", "t0:pass t1:fail t3:not_run t2:pass t4:pass");
    assert_int_equal(rig->results[3].cause.kind, CAUSE_STOPPED);
    assert_string_equal(rig->results[3].cause.subject, "--stop-on-failure: t1 failed first");
}

UNIT(stop_on_failure_waits_for_the_retries) {
    struct rig *rig = rig_create(arena, 1, 1, "FP F P");
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_PASS, 2};
    rig->policy.stop_on_failure = true;
    EXPECT(rig, "+t0 +t0 +t1 +t1", "(t0:fail) t0:flaky (t1:fail) t1:fail t2:not_run");
}

UNIT(a_failed_setup_is_the_cause_of_its_users_errors) {
    struct rig *rig = rig_create(arena, 1, 1, "F P P");
    add_fixture(rig);
    EXPECT(rig, "+t0 +t2", "t0:fail t1:error t2:pass");
    assert_int_equal(rig->results[1].cause.kind, CAUSE_FIXTURE);
    assert_string_equal(rig->results[1].cause.subject, "server");
    assert_string_equal(rig->results[1].cause.test, "t0");
}

UNIT(a_broken_log_cancels_the_tests_and_retries_nothing) {
    struct rig *rig = rig_create(arena, 1, 2, "P H P P FP");
    add_fixture(rig);
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_PASS, 2};
    rig->log_fails_at = "t2";
    EXPECT(rig, "+t0 +t1 +t2 -t1 +t4", "t0:pass t2:pass t3:not_run t1:not_run t4:fail");
    assert_int_equal(rig->problems, 1);
}

UNIT(a_test_that_is_owed_repeats_when_the_run_ends_has_not_passed) {
    struct rig *rig = rig_create(arena, 1, 2, "F p");
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_FAIL, 2};
    rig->log_fails_at = "t0";
    EXPECT(rig, "+t0 +t1 -t1", "t0:fail (t1:pass) t1:not_run");
}

/* Two builds in turns, as in a bench: each test runs as "old" and then as itself. */
static const struct test *choose_turn(void *context, const struct test *planned) {
    struct rig *rig = context;
    struct test *old = ARENA_NEW(rig->arena, struct test, 1);
    *old = *planned;
    old->id = "old";
    return rig->fake.starts[planned->index] ? planned : old;
}

static enum next_attempt take_turn(void *context, const struct test *planned,
                                   struct result *result) {
    (void)context;
    return result->attempts > 1       ? NEXT_NONE
           : test_is_fixture(planned) ? NEXT_REQUIRED
                                      : NEXT_WANTED;
}

UNIT(a_run_that_is_ending_gives_only_the_required_turns) {
    struct rig *rig = rig_create(arena, 1, 1, "P P P");
    add_fixture(rig);
    rig->work.attempts = (struct attempts){choose_turn, take_turn, rig, NULL};
    EXPECT(rig, "+old +t0 +old +t1 +old +t2",
           "(t0:pass) t0:pass (t1:pass) t1:pass (t2:pass) t2:pass");

    rig = rig_create(arena, 1, 2, "P H P P");
    add_fixture(rig);
    rig->work.attempts = (struct attempts){choose_turn, take_turn, rig, NULL};
    rig->log_fails_at = "t2";
    EXPECT(rig, "+old +t0 +old +old +t2 -old -t2 +old +t3",
           "(t0:pass) t0:pass (t2:pass) t1:not_run t2:not_run (t3:pass) t3:pass");
}

UNIT(the_test_of_a_lost_worker_runs_again_elsewhere) {
    struct rig *rig = rig_create(arena, 2, 1, "NP P");
    EXPECT(rig, "+t0@a +t1@b +t0@b", "(t0:not_run) t1:pass t0:pass");
    assert_string_equal(rig->results[0].host, "b");
    assert_int_equal(rig->results[0].attempts, 2);
    assert_string_equal(rig->losses, "The node a was lost, and 1 test went to other nodes.");
    assert_true(rig->has_passed);
}

UNIT(a_lost_worker_does_not_hide_a_failed_attempt) {
    struct rig *rig = rig_create(arena, 2, 1, "FNP");
    rig->policy.repeat = (struct repeat){REPEAT_UNTIL_PASS, 2};
    EXPECT(rig, "+t0@a +t0@a +t0@b", "(t0:fail) (t0:not_run) t0:flaky");
}

UNIT(a_test_that_takes_two_workers_down_is_blamed) {
    struct rig *rig = rig_create(arena, 3, 1, "N");
    EXPECT(rig, "+t0@a +t0@b", "(t0:not_run) t0:error");
    assert_int_equal(rig->results[0].cause.kind, CAUSE_WORKERS_LOST);
}

UNIT(a_fixture_is_set_up_again_on_the_next_node) {
    struct rig *rig = rig_create(arena, 2, 1, "P NP P");
    add_fixture(rig);
    EXPECT(rig, "+t0@a +t1@a +t0@b +t1@b +t2@b", "t0:pass (t1:not_run) t1:pass t2:pass");
}

UNIT(ranks_run_again_whether_their_failure_or_the_loss_is_heard_first) {
    struct rig *rig = rig_create(arena, 3, 1, "RP");
    rig->tests.items[0]->needs = (struct needs){.slots = 2, .ranks = 2};
    EXPECT(rig, "+t0@a -t0 +t0@a", "(t0:not_run) t0:pass");

    rig = rig_create(arena, 3, 1, "rP");
    rig->tests.items[0]->needs = (struct needs){.slots = 2, .ranks = 2};
    EXPECT(rig, "+t0@a +t0@a", "(t0:not_run) t0:pass");
}

UNIT(the_end_of_the_allocation_blames_no_test_and_fails_the_run) {
    struct rig *rig = rig_create(arena, 2, 1, "A P P");
    EXPECT(rig, "+t0@a +t1@b", "t0:not_run t2:not_run t1:not_run");
    assert_int_equal(rig->problems, 1);
    assert_false(rig->has_passed);
}

static struct rig *random_rig(struct arena *arena, uint64_t *seed) {
    static const char *const on_machine[] = {"P", "P", "P", "P", "F", "T", "S", "B", "X"};
    static const char *const on_cluster[] = {"P", "P", "P", "P", "P", "P", "F", "F",
                                             "T", "S", "B", "X", "N", "R", "r"};
    size_t nodes = 1 + random_below(seed, FAKE_MOST_NODES);
    struct rig *rig = rig_create(arena, nodes, 1 + random_below(seed, 3), "");
    rig->tests = random_tests(arena, seed, 1 + random_below(seed, FAKE_MOST_TESTS), 5);
    for (size_t i = 0; i < rig->tests.count; i++) {
        struct needs *needs = &rig->tests.items[i]->needs;
        needs->resources.count = 0;
        needs->ranks = random_below(seed, 2) ? needs->slots : 0;
        const char *script = nodes == 1
                                 ? random_text(arena, seed, on_machine, COUNT_OF(on_machine), 3)
                                 : random_text(arena, seed, on_cluster, COUNT_OF(on_cluster), 2);
        rig->fake.scripts[i] = *script ? script : nodes > 1 && !random_below(seed, 50) ? "A" : "P";
    }
    rig->fake.random = seed;
    rig->policy.repeat.mode = random_below(seed, 3);
    rig->policy.repeat.attempts = random_below(seed, 4);
    rig->policy.stop_on_failure = !random_below(seed, 4);
    /* Only some runs have a test of that id. */
    rig->log_fails_at = arena_format(arena, "t%u", random_below(seed, 2 * (size_t)FAKE_MOST_TESTS));
    return rig;
}

/* rig_run() checks the one result. A setup may also be started to restore its fixture. */
UNIT(each_test_gets_one_result_and_passes_only_if_its_last_attempt_did) {
    for (uint64_t seed = 0; seed < 3000; seed++) {
        uint64_t state = seed;
        struct rig *rig = random_rig(arena, &state);
        rig_run(rig);
        for (size_t i = 0; i < rig->tests.count; i++) {
            const struct result *result = &rig->results[i];
            const char *script = rig->fake.scripts[i];
            size_t ran = result->attempts < strlen(script) ? result->attempts : strlen(script);
            if (!rig->tests.items[i]->fixtures.sets_up.count) {
                assert_true(result->attempts == rig->fake.starts[i]);
            }
            if (result->status == STATUS_PASS || result->status == STATUS_FLAKY) {
                assert_true(ran > 0 && script[ran - 1] == 'P');
            }
        }
        arena_reset(arena);
    }
}

/* It must come last, since a process never forgets its interrupts. */
UNIT(one_interrupt_cancels_the_tests_and_a_second_kills_the_clean_ups) {
    struct error err;
    assert_true(interrupt_catch(&err));
    struct rig *rig = rig_create(arena, 1, 1, "P H P H");
    add_fixture(rig);
    rig->signals[1] = SIGINT;
    rig->signals[3] = SIGTERM;
    EXPECT(rig, "+t0 +t1 -t1 +t3 !t3", "t0:pass t2:not_run t1:not_run t3:not_run");
    assert_string_equal(rig->results[2].cause.subject, "the run was interrupted by SIGINT");
    assert_false(rig->has_passed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_retry_that_passes_is_flaky),
        cmocka_unit_test(retries_run_out_and_hide_no_missed_budget_skip_or_error),
        cmocka_unit_test(after_timeout_only_a_timeout_is_retried),
        cmocka_unit_test(repeats_end_at_the_first_failure),
        cmocka_unit_test(a_debugged_test_runs_once),
        cmocka_unit_test(stop_on_failure_lets_running_tests_end_and_cleans_up),
        cmocka_unit_test(stop_on_failure_waits_for_the_retries),
        cmocka_unit_test(a_failed_setup_is_the_cause_of_its_users_errors),
        cmocka_unit_test(a_broken_log_cancels_the_tests_and_retries_nothing),
        cmocka_unit_test(a_test_that_is_owed_repeats_when_the_run_ends_has_not_passed),
        cmocka_unit_test(a_run_that_is_ending_gives_only_the_required_turns),
        cmocka_unit_test(the_test_of_a_lost_worker_runs_again_elsewhere),
        cmocka_unit_test(a_lost_worker_does_not_hide_a_failed_attempt),
        cmocka_unit_test(a_test_that_takes_two_workers_down_is_blamed),
        cmocka_unit_test(a_fixture_is_set_up_again_on_the_next_node),
        cmocka_unit_test(ranks_run_again_whether_their_failure_or_the_loss_is_heard_first),
        cmocka_unit_test(the_end_of_the_allocation_blames_no_test_and_fails_the_run),
        cmocka_unit_test(each_test_gets_one_result_and_passes_only_if_its_last_attempt_did),
        cmocka_unit_test(one_interrupt_cancels_the_tests_and_a_second_kills_the_clean_ups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
