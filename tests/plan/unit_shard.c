/* Shards. */
#include "plan/shard.h"
#include "suites.h"

/** The shard of each test, by its index. */
static size_t *split(struct arena *arena, test_list tests, size_t total) {
    size_t *shards = ARENA_NEW(arena, size_t, tests.count);
    struct graph graph;
    struct error err;
    assert_true(graph_init(&graph, tests, &err));
    for (size_t number = 1; number <= total; number++) {
        test_list part = shard_select(arena, &graph, number, total);
        for (size_t i = 0; i < part.count; i++) {
            assert_int_equal(shards[part.items[i]->index], 0);
            shards[part.items[i]->index] = number;
        }
    }
    graph_destroy(&graph);
    return shards;
}

UNIT(shards_cover_each_test_once_keep_ties_and_ignore_order) {
    for (uint64_t round = 0; round < 1000; round++, arena_reset(arena)) {
        uint64_t seed = round;
        size_t total = 1 + random_below(&seed, 7);
        test_list tests = random_tests(arena, &seed, 1 + random_below(&seed, 40), 4 + round % 20);
        const size_t *shards = split(arena, tests, total);
        test_list reversed = {0};
        for (size_t i = tests.count; i-- > 0;) {
            assert_in_range(shards[i], 1, total);
            for (size_t j = 0; j < i; j++) {
                assert_true(!waits_for(tests.items[i], tests.items[j]) || shards[i] == shards[j]);
            }
            LIST_PUSH(arena, &reversed, tests.items[i]);
        }
        assert_memory_equal(split(arena, reversed, total), shards, tests.count * sizeof *shards);
    }
}

UNIT(free_tests_are_spread_evenly) {
    const size_t *shards = split(arena, plain_tests(arena, 103), 5);
    size_t sizes[6] = {0};
    for (size_t i = 0; i < 103; i++) {
        sizes[shards[i]]++;
    }
    for (size_t number = 1; number <= 5; number++) {
        assert_in_range(sizes[number], 20, 21);
    }
}

UNIT(addresses_in_googletest_names_do_not_move_tests) {
    size_t *shards[2];
    for (uint64_t build = 0; build < 2; build++) {
        uint64_t seed = build;
        test_list tests = plain_tests(arena, 30);
        for (size_t i = 0; i < tests.count; i++) {
            tests.items[i]->id = arena_format(arena, "Suite.Case  # GetParam() = 0x%x",
                                              random_below(&seed, 1 << 30));
        }
        shards[build] = split(arena, tests, 4);
    }
    assert_memory_equal(shards[0], shards[1], 30 * sizeof(size_t));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_cover_each_test_once_keep_ties_and_ignore_order),
        cmocka_unit_test(free_tests_are_spread_evenly),
        cmocka_unit_test(addresses_in_googletest_names_do_not_move_tests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
