/* The scheduler, on thousands of made-up suites. */
#include "plan/priority.h"
#include "plan/schedule.h"
#include "plan/simulate.h"
#include "suites.h"

enum {
    MOST_TESTS = 40
};

static struct device devices[] = {{.type = "a", .id = "0", .slots = 2},
                                  {.type = "a", .id = "1", .slots = 4},
                                  {.type = "b", .id = "0", .slots = 3}};

struct play {
    test_list tests;
    unsigned jobs;
    struct assignment running[MOST_TESTS];
    size_t running_count;
    bool started[MOST_TESTS];
    bool finished[MOST_TESTS];
    enum status statuses[MOST_TESTS];
    const struct test *last_ended;
    bool stopped;
};

static void check_what_runs_together(const struct play *play) {
    unsigned slots = 0;
    unsigned used[COUNT_OF(devices)] = {0};
    for (size_t i = 0; i < play->running_count; i++) {
        const struct test *test = play->tests.items[play->running[i].position];
        slots += test_width(test, play->jobs);
        assert_true(!test->needs.exclusive || play->running_count == 1);
        for (size_t j = 0; j < i; j++) {
            assert_false(share_a_name(test->needs.locks,
                                      play->tests.items[play->running[j].position]->needs.locks));
        }
        for (size_t j = 0; j < test->needs.resources.count; j++) {
            size_t device = play->running[i].devices[j];
            assert_string_equal(devices[device].type, test->needs.resources.items[j].type);
            used[device] += test->needs.resources.items[j].slots;
            assert_true(used[device] <= devices[device].slots);
        }
    }
    assert_true(slots <= play->jobs);
}

static void check_assignment(const struct play *play, const struct assignment *next) {
    const struct test *test = play->tests.items[next->position];
    bool setup_failed = false;
    bool has_mess = false;
    assert_false(play->started[next->position] || play->finished[next->position]);
    for (size_t i = 0; i < play->tests.count; i++) {
        const struct test *other = play->tests.items[i];
        assert_true(!waits_for(test, other) || play->finished[i]);
        setup_failed |= needs_setup(test, other) && status_fails(play->statuses[i]);
        has_mess |= cleans_up_after(test, other) && play->started[i];
    }
    bool never_fits = !next->start && next->cause.kind == CAUSE_UNAVAILABLE;
    bool could_start = !test->skip_reason && !setup_failed;
    bool must_start = could_start && (!play->stopped || has_mess);
    bool may_start = must_start || (could_start && test_is_fixture(test));
    assert_true(next->start ? may_start : never_fits || !must_start);
    assert_true(next->start || status_fails(next->status) == !test->skip_reason);
}

/* What it names is so of the test that ended last, and no slot is blamed where a lock was held. */
static void check_wait(const struct play *play, const struct assignment *next) {
    const struct test *test = play->tests.items[next->position];
    const struct test *ended = play->last_ended;
    struct wait wait = next->wait;
    assert_ptr_equal(wait.test, ended ? ended->id : NULL);
    assert_int_equal(wait.kind == WAIT_NONE, !ended);
    if (ended && wait.kind == WAIT_SLOT) {
        assert_false(share_a_name(test->needs.locks, ended->needs.locks));
        assert_false(waits_for(test, ended));
        assert_true(play->jobs == 1 || !(test->needs.exclusive || ended->needs.exclusive));
    }
    assert_true(wait.kind != WAIT_LOCK || strings_contain(test->needs.locks, wait.subject));
    assert_true(wait.kind != WAIT_DEVICE || test->needs.resources.count);
    assert_true(wait.kind != WAIT_DEPENDENCY || test->after.count);
    assert_true(wait.kind != WAIT_FIXTURE ||
                strings_contain(test->fixtures.required, wait.subject));
}

static void finish(struct play *play, struct schedule *schedule, size_t position,
                   enum status status) {
    play->finished[position] = true;
    play->statuses[position] = status;
    schedule_finish(schedule, position, status);
}

static void play_out(struct play *play, struct schedule *schedule, uint64_t *seed) {
    while (!schedule_is_done(schedule)) {
        struct assignment next;
        if (!random_below(seed, 150)) {
            schedule_stop(schedule, true);
            play->stopped = true;
        }
        if (!schedule_next(schedule, &next)) {
            /* With nothing running, this would be a deadlock. */
            assert_true(play->running_count > 0);
            size_t index = play->running_count ? random_below(seed, play->running_count) : 0;
            play->last_ended = play->tests.items[play->running[index].position];
            finish(play, schedule, play->running[index].position,
                   random_below(seed, 8) ? STATUS_PASS : STATUS_FAIL);
            play->running[index] = play->running[--play->running_count];
            continue;
        }
        check_assignment(play, &next);
        if (next.start) {
            check_wait(play, &next);
            play->started[next.position] = true;
            play->running[play->running_count++] = next;
            check_what_runs_together(play);
        } else {
            finish(play, schedule, next.position, next.status);
        }
    }
    for (size_t i = 0; i < play->tests.count; i++) {
        assert_true(play->finished[i]);
    }
}

UNIT(every_rule_holds_and_every_test_ends_once) {
    for (uint64_t round = 0; round < 3000; round++, arena_reset(arena)) {
        uint64_t seed = round;
        struct play play = {.jobs = 1 + random_below(&seed, 6)};
        play.tests = random_tests(arena, &seed, 1 + random_below(&seed, MOST_TESTS), 2 + round % 7);
        struct graph graph;
        struct resources resources;
        struct error err;
        assert_true(graph_init(&graph, play.tests, &err));
        resources_init(&resources, (device_list){devices, COUNT_OF(devices)});
        struct schedule *schedule =
            schedule_create(&graph, priority_shuffled(arena, &graph, seed), play.jobs, &resources);
        play_out(&play, schedule, &seed);
        schedule_destroy(schedule);
        resources_destroy(&resources);
        graph_destroy(&graph);
    }
}

/** Runs the tests in their own order, the oldest ending first, and returns when each was started.
 */
static size_t *turns(struct arena *arena, test_list tests, unsigned jobs) {
    struct graph graph;
    struct resources resources;
    struct error err;
    assert_true(graph_init(&graph, tests, &err));
    resources_init(&resources, (device_list){devices, COUNT_OF(devices)});
    struct schedule *schedule =
        schedule_create(&graph, priority_as_declared(arena, &graph), jobs, &resources);
    size_t *turn = ARENA_NEW(arena, size_t, tests.count);
    index_list started = {0};
    for (size_t oldest = 0; oldest < tests.count; oldest++) {
        for (struct assignment next; schedule_next(schedule, &next);) {
            turn[next.position] = started.count;
            LIST_PUSH(arena, &started, next.position);
        }
        if (oldest < started.count) {
            schedule_finish(schedule, started.items[oldest], STATUS_PASS);
        }
    }
    assert_true(schedule_is_done(schedule));
    schedule_destroy(schedule);
    resources_destroy(&resources);
    graph_destroy(&graph);
    return turn;
}

UNIT(a_wide_test_is_overtaken_only_in_slots_it_does_not_need) {
    test_list tests = plain_tests(arena, 200);
    tests.items[2]->needs.slots = 3;
    tests.items[100]->needs.exclusive = true;
    const size_t *turn = turns(arena, tests, 4);
    assert_int_equal(turn[3], 2);
    assert_int_equal(turn[2], 3);
    assert_int_equal(turn[100], 100);
}

UNIT(a_test_that_needs_a_whole_device_or_two_locks_is_not_starved) {
    test_list hungry = plain_tests(arena, 200);
    test_list locked = plain_tests(arena, 200);
    for (size_t i = 0; i < 200; i++) {
        LIST_PUSH(arena, &hungry.items[i]->needs.resources,
                  (struct resource_request){.type = "b", .slots = i == 10 ? 3 : 1, .group = 0});
        LIST_PUSH(arena, &locked.items[i]->needs.locks, i % 2 ? "odd" : "even");
    }
    LIST_PUSH(arena, &locked.items[10]->needs.locks, "odd");
    assert_int_equal(turns(arena, hungry, 8)[10], 10);
    assert_in_range(turns(arena, locked, 8)[10], 9, 12);
}

UNIT(one_job_goes_by_cost_and_then_as_declared) {
    test_list tests = plain_tests(arena, 5);
    tests.items[3]->cost = 2;
    LIST_PUSH(arena, &tests.items[0]->after, tests.items[4]);
    const size_t expected[] = {2, 3, 4, 0, 1};
    assert_memory_equal(turns(arena, tests, 1), expected, sizeof expected);
}

static double simulate(test_list tests, const double *seconds, unsigned jobs) {
    struct graph graph;
    struct error err;
    assert_true(graph_init(&graph, tests, &err));
    double length = simulate_run(&graph, seconds, jobs, NULL);
    graph_destroy(&graph);
    return length;
}

UNIT(the_longest_chain_starts_first) {
    test_list tests = plain_tests(arena, 5);
    LIST_PUSH(arena, &tests.items[4]->after, tests.items[3]);
    assert_true(simulate(tests, (const double[]){2, 2, 2, 1, 5}, 2) == 6);
}

UNIT(known_durations_pack_within_five_percent) {
    for (uint64_t round = 0; round < 50; round++) {
        uint64_t seed = round;
        double seconds[200];
        double total = 0;
        for (size_t i = 0; i < COUNT_OF(seconds); i++) {
            /* A product of random factors is close to log-normal. */
            seconds[i] = 1;
            for (int j = 0; j < 8; j++) {
                seconds[i] *= 0.5 + random_below(&seed, 1000) / 1000.0;
            }
            total += seconds[i];
        }
        assert_true(simulate(plain_tests(arena, COUNT_OF(seconds)), seconds, 8) < 1.05 * total / 8);
    }
}

UNIT(a_cycle_is_named) {
    test_list tests = plain_tests(arena, 4);
    LIST_PUSH(arena, &tests.items[0]->after, tests.items[1]);
    LIST_PUSH(arena, &tests.items[1]->fixtures.required, "db");
    LIST_PUSH(arena, &tests.items[2]->fixtures.sets_up, "db");
    LIST_PUSH(arena, &tests.items[2]->after, tests.items[1]);
    struct graph graph;
    struct error err;
    assert_false(graph_init(&graph, tests, &err));
    assert_non_null(strstr(err.message, ": t1 -> (fixture db) -> t2 -> t1"));
    graph_destroy(&graph);
}

UNIT(requests_that_fit_only_one_way_are_placed) {
    struct device two[] = {{.type = "gpus", .id = "0", .slots = 5},
                           {.type = "gpus", .id = "1", .slots = 4}};
    struct resource_request wanted[] = {{.type = "gpus", .slots = 2, .group = 0},
                                        {.type = "gpus", .slots = 4, .group = 0},
                                        {.type = "gpus", .slots = 3, .group = 1}};
    size_t chosen[3];
    struct resources resources;
    resources_init(&resources, (device_list){two, 2});
    assert_true(resources_choose(&resources, (request_list){wanted, 3}, false, chosen));
    string_list entries =
        resources_environment(&resources, arena, (request_list){wanted, 3}, chosen);
    assert_true(strings_contain(entries, "CTEST_RESOURCE_GROUP_0_GPUS=id:0,slots:2;id:1,slots:4"));
    assert_true(strings_contain(entries, "CTEST_RESOURCE_GROUP_1_GPUS=id:0,slots:3"));
    wanted[0].slots = 3;
    assert_false(resources_choose(&resources, (request_list){wanted, 3}, false, chosen));
    resources_destroy(&resources);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_holds_and_every_test_ends_once),
        cmocka_unit_test(a_wide_test_is_overtaken_only_in_slots_it_does_not_need),
        cmocka_unit_test(a_test_that_needs_a_whole_device_or_two_locks_is_not_starved),
        cmocka_unit_test(one_job_goes_by_cost_and_then_as_declared),
        cmocka_unit_test(the_longest_chain_starts_first),
        cmocka_unit_test(known_durations_pack_within_five_percent),
        cmocka_unit_test(a_cycle_is_named),
        cmocka_unit_test(requests_that_fit_only_one_way_are_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
