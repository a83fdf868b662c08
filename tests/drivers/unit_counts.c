/* Counts of instructions: how they are read, settled and blamed on functions. */
#include "drivers/bench/counting.h"
#include "drivers/bench/functions.h"
#include "measure/instructions/callgrind.h"
#include "unit.h"

/** NEW's counts are `factor` times OLD's, and each strays by up to `noise` of itself. */
static struct counting settle(struct arena *arena, const struct sequential_rule *rule,
                              uint64_t *state, double factor, double noise) {
    struct counting counting = {.sequence.rule = rule};
    do {
        double old = 1e9 * (1 + noise * random_below(state, 1000) / 1000);
        double new = 1e9 * (1 + noise * random_below(state, 1000) / 1000);
        counting_add(&counting, arena, old, factor * new);
    } while (counting_is_open(&counting));
    return counting;
}

UNIT(counts_that_repeat_settle_in_two_or_three_pairs) {
    static const double factors[] = {1.02, 0.98, 1.005, 1};
    static const enum trend trends[] = {TREND_SLOWER, TREND_FASTER, TREND_SAME, TREND_SAME};
    struct sequential_rule rule = sequential_rule(arena, 0.01, 100, 20);
    uint64_t state = 1;
    for (size_t i = 0; i < 400; i++) {
        struct counting counting = settle(arena, &rule, &state, factors[i % 4], 1e-4);
        assert_int_equal(counting_estimate(&counting).trend, trends[i % 4]);
        assert_int_equal(counting.sequence.samples[SIDE_OLD].count, i % 4 < 2 ? 3 : 2);
    }
}

UNIT(counts_that_vary_go_to_the_sequential_test) {
    static const double noises[] = {0.001, 0.003, 0.02, 0.1};
    struct sequential_rule rule = sequential_rule(arena, 0.01, 100, 20);
    uint64_t state = 1;
    for (size_t i = 0; i < 2000; i++) {
        struct counting counting = settle(arena, &rule, &state, 1.009, noises[i % 4]);
        assert_int_not_equal(counting_estimate(&counting).trend, TREND_SLOWER);
        counting = settle(arena, &rule, &state, 1.2, 0.1);
        assert_int_equal(counting_estimate(&counting).trend, TREND_SLOWER);
        assert_false(counting.repeats);
    }
}

UNIT(a_first_run_that_differs_is_a_warm_up) {
    struct sequential_rule rule = sequential_rule(arena, 0.01, 100, 1);
    struct counting counting = {.sequence.rule = &rule};
    counting_add(&counting, arena, 100, 300);
    while (counting_is_open(&counting)) {
        counting_add(&counting, arena, 100, 100);
    }
    assert_int_equal(counting_estimate(&counting).trend, TREND_SAME);
    assert_int_equal(counting.sequence.samples[SIDE_OLD].count, 3);
}

static const char PROFILE[] = "events: Ir\nob=/bin/p\nfl=/s/a.c\nfn=f.isra.0\n3 10\n4 8\n"
                              "cfn=g\ncalls=1 9\n5 1000\nfi=/s/b.h\n7 50\nfe=/s/a.c\n4 8\n\n"
                              "fl=???\nfn=0x0000000000001100\n0 2\n\ntotals: 78\n";

UNIT(a_function_has_its_own_and_its_inlined_lines_but_not_its_calls) {
    struct callgrind_tally tally = {.arena = arena, .names_functions = true};
    assert_true(callgrind_add(&tally, slice_of(PROFILE), ERROR_IGNORED));
    assert_true(callgrind_add(&tally, slice_of(PROFILE), ERROR_IGNORED));
    struct instruction_count count = callgrind_finish(&tally);
    const struct function_count *functions = count.functions.items;
    assert_true(count.total == 156 && count.functions.count == 2);
    assert_string_equal(functions[0].name, "f");
    assert_true(functions[0].instructions == 152 && functions[0].line == 4);
    assert_string_equal(functions[1].name, "unnamed code of p");
    assert_null(functions[1].file);
}

UNIT(a_profile_that_is_cut_anywhere_is_refused) {
    for (size_t length = 0; length < strlen(PROFILE); length++) {
        struct callgrind_tally tally = {.arena = arena, .names_functions = length % 2};
        assert_false(callgrind_add(&tally, (struct slice){PROFILE, length}, ERROR_IGNORED));
        callgrind_finish(&tally);
    }
}

UNIT(functions_are_paired_across_folders_and_files) {
    struct function_count old[] = {
        {"help", "/old/a.c", 1, 500}, {"help", "/old/b.c", 1, 100}, {"moved", "/old/a.c", 9, 9000}};
    struct function_count new[] = {{"help", "/new/a.c", 1, 500},
                                   {"help", "/new/b.c", 2, 300},
                                   {"moved", "/new/c.c", 3, 9001},
                                   {"added", NULL, 0, 100}};
    function_changes found =
        functions_blame(arena, (function_counts[]){{old, COUNT_OF(old)}, {new, COUNT_OF(new)}});
    assert_int_equal(found.count, 2);
    assert_string_equal(found.items[0].file, "/new/b.c");
    assert_true(found.items[0].instructions[SIDE_OLD] == 100 && found.items[0].line == 2);
    assert_string_equal(found.items[1].name, "added");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_that_repeat_settle_in_two_or_three_pairs),
        cmocka_unit_test(counts_that_vary_go_to_the_sequential_test),
        cmocka_unit_test(a_first_run_that_differs_is_a_warm_up),
        cmocka_unit_test(a_function_has_its_own_and_its_inlined_lines_but_not_its_calls),
        cmocka_unit_test(a_profile_that_is_cut_anywhere_is_refused),
        cmocka_unit_test(functions_are_paired_across_folders_and_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
