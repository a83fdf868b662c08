/* The decisions of `tare bench`, on simulated noise. With --full it runs far more, and prints the
 * table that docs/speed.md quotes. */
#include "drivers/bench/sequential.h"
#include "unit.h"

#include <math.h>
#include <stdio.h>

enum shape {
    NORMAL,
    SKEWED,
    TWO_MODES,
    SHAPES,
};

enum {
    DRIFT = 1,
    OUTLIERS = 2,
    TROUBLES = 4,
    METRICS = 2, /**< Time and memory, as by default; both count for the correction. */
};

struct world {
    enum shape shape;
    unsigned trouble;
    double noise; /**< The standard deviation of one run's log time. */
    uint64_t state;
    double clock; /**< In runs. */
};

static bool is_full;

static double uniform(uint64_t *state) {
    return ((double)(random_next(state) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *state) {
    double radius = sqrt(-2 * log(uniform(state)));
    return radius * cos(2 * M_PI * uniform(state));
}

/** With mean 0 and variance 1. The gap between the two modes makes nine tenths of theirs. */
static double draw(struct world *world) {
    if (world->shape == SKEWED) {
        return -log(uniform(&world->state)) - 1;
    }
    double value = normal(&world->state);
    double mode = random_below(&world->state, 2) ? 1 : -1;
    return world->shape == NORMAL ? value : sqrt(0.9) * mode + sqrt(0.1) * value;
}

/* Drift swings by 20% either way, once in 400 runs. An outlier takes 1.5 to 4 times as long. */
static double run_once(struct world *world, double factor) {
    double drift = world->trouble & DRIFT ? 0.2 * sin(2 * M_PI * world->clock++ / 400) : 0;
    if (world->trouble & OUTLIERS && uniform(&world->state) < 0.05) {
        factor *= 1.5 + 2.5 * uniform(&world->state);
    }
    return factor * exp(drift + world->noise * draw(world));
}

static struct sequence simulate(struct world *world, struct arena *arena,
                                const struct sequential_rule *rule, double factor) {
    struct sequence sequence = {.rule = rule};
    while (sequence_is_open(&sequence)) {
        double values[SIDES];
        unsigned first = random_below(&world->state, SIDES);
        values[first] = run_once(world, first == SIDE_NEW ? factor : 1);
        values[!first] = run_once(world, first == SIDE_NEW ? 1 : factor);
        sequence_add(&sequence, arena, values[SIDE_OLD], values[SIDE_NEW]);
    }
    return sequence;
}

static struct sequential_rule usual_rule(struct arena *arena, size_t tests) {
    return sequential_rule(arena, SEQUENTIAL_USUAL_THRESHOLD, SEQUENTIAL_USUAL_PAIRS,
                           tests * METRICS);
}

/** A row of the table. Tests are decided apart, so those that it does not ask about are only
 *  counted. */
struct row {
    const char *name;
    size_t tests;
    size_t asked; /**< How many tests of a run have the factor. */
    double factor;
    double least_noise;
    double most_noise;
    enum trend trend;
    size_t runs[2]; /**< Quick, and full. */
};

struct outcome {
    double share; /**< Of the runs in which a test had the row's trend. */
    double pairs; /**< The median for a test. */
};

static struct outcome try_world(struct arena *arena, const struct row *row, struct world world) {
    struct sequential_rule rule = usual_rule(arena, row->tests);
    struct arena scratch = {0};
    value_list pairs = {0};
    size_t hits = 0;
    for (size_t run = 0; run < row->runs[is_full]; run++) {
        bool hit = false;
        for (size_t i = 0; i < row->asked; i++) {
            world.noise =
                row->least_noise + (row->most_noise - row->least_noise) * uniform(&world.state);
            struct sequence sequence = simulate(&world, &scratch, &rule, row->factor);
            hit = sequence_estimate(&sequence).trend == row->trend || hit;
            LIST_PUSH(arena, &pairs, (double)sequence.samples[SIDE_OLD].count);
            arena_reset(&scratch);
        }
        hits += hit;
    }
    arena_destroy(&scratch);
    return (struct outcome){(double)hits / (double)row->runs[is_full], sequential_median(pairs)};
}

struct extremes {
    double least;
    double most;
    double pairs[2]; /**< The highest median: without outliers, and with them. */
};

static struct extremes try_row(struct arena *arena, struct row row) {
    static const char *const shapes[] = {"normal", "skewed", "two modes"};
    struct extremes found = {.least = 1};
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        char line[128] = "";
        for (unsigned trouble = 0; trouble < TROUBLES; trouble++) {
            struct world world = {shape, trouble, .state = 1 + shape * TROUBLES + trouble};
            struct outcome outcome = try_world(arena, &row, world);
            double *pairs = &found.pairs[(trouble & OUTLIERS) != 0];
            found.least = fmin(found.least, outcome.share);
            found.most = fmax(found.most, outcome.share);
            *pairs = fmax(*pairs, outcome.pairs);
            snprintf(line + strlen(line), sizeof line - strlen(line), " %6.2f%% %3.0f",
                     100 * outcome.share, outcome.pairs);
        }
        if (is_full) {
            printf("%-44s %-9s%s\n", row.name, shapes[shape], line);
        }
    }
    return found;
}

UNIT(unchanged_tests_raise_no_alarm) {
    struct row row = {"1,000 unchanged, noise 1-20%: any slower",
                      1000,
                      1000,
                      1,
                      0.01,
                      0.2,
                      TREND_SLOWER,
                      {1, 200}};
    assert_true(try_row(arena, row).most < 0.01);
}

UNIT(a_small_loss_is_caught_in_little_noise) {
    struct row row = {"1 of 100 10% slower, noise 1%: slower",
                      100,
                      1,
                      1.1,
                      0.01,
                      0.01,
                      TREND_SLOWER,
                      {300, 10000}};
    assert_true(try_row(arena, row).least >= 0.99);
}

UNIT(a_small_loss_is_caught_in_more_noise) {
    struct row row = {"1 of 100 10% slower, noise 3%: slower",
                      100,
                      1,
                      1.1,
                      0.03,
                      0.03,
                      TREND_SLOWER,
                      {1500, 10000}};
    assert_true(try_row(arena, row).least >= 0.9);
}

UNIT(a_large_loss_is_caught_in_much_noise) {
    struct row row = {"1 of 100 30% slower, noise 10%: slower",
                      100,
                      1,
                      1.3,
                      0.1,
                      0.1,
                      TREND_SLOWER,
                      {300, 10000}};
    assert_true(try_row(arena, row).least >= 0.9);
}

UNIT(a_loss_is_not_called_the_same) {
    static const double noises[] = {0.01, 0.03, 0.05, 0.1, 0.2, 0.5};
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        const char *name = arena_format(arena, "10%% slower, noise %g%%: same", 100 * noises[i]);
        struct row row = {name, 100, 1, 1.1, noises[i], noises[i], TREND_SAME, {110, 10000}};
        assert_true(try_row(arena, row).most < 0.01);
    }
}

UNIT(quiet_tests_take_few_pairs) {
    struct row row = {"unchanged, noise 1%: same", 100, 1, 1, 0.01, 0.01, TREND_SAME, {300, 10000}};
    struct extremes found = try_row(arena, row);
    assert_true(found.pairs[0] <= 12 && found.pairs[1] <= 15 && found.least >= 0.99);
}

/* Every sequence of 18 tosses, so the risk is counted and not sampled. */
UNIT(the_risk_holds_at_the_threshold_itself) {
    enum {
        PAIRS = 18
    };
    struct sequential_rule rule = sequential_rule(arena, 0.05, PAIRS, 4);
    double risks[2] = {0};
    for (unsigned tosses = 0; tosses < 1U << PAIRS; tosses++) {
        bool crossed[2] = {false};
        for (size_t n = 1, tails = 0; n <= PAIRS; n++) {
            tails += tosses >> (n - 1) & 1;
            crossed[0] = crossed[0] || tails < rule.plain[n];
            crossed[1] = crossed[1] || tails < rule.corrected[n];
        }
        risks[0] += ldexp(crossed[0], -PAIRS);
        risks[1] += ldexp(crossed[1], -PAIRS);
    }
    assert_true(risks[0] <= SEQUENTIAL_RISK && risks[0] > SEQUENTIAL_RISK / 2);
    assert_true(risks[1] <= SEQUENTIAL_RISK / 4 && risks[1] > SEQUENTIAL_RISK / 8);
}

static void check_agreement(const struct sequence *sequence) {
    struct estimate found = sequence_estimate(sequence);
    double limit = sequence->rule->limit;
    enum trend up = sequence->more_is_better ? TREND_FASTER : TREND_SLOWER;
    enum trend down = sequence->more_is_better ? TREND_SLOWER : TREND_FASTER;
    bool within = found.low >= 1 / limit && found.high <= limit;
    assert_int_equal(found.trend, !found.bounded           ? TREND_INCONCLUSIVE
                                  : found.low > limit      ? up
                                  : found.high < 1 / limit ? down
                                  : within                 ? TREND_SAME
                                                           : TREND_INCONCLUSIVE);
    assert_true(isfinite(found.ratio));
    assert_true(!found.bounded || (found.low <= found.ratio && found.ratio <= found.high));
}

UNIT(ratio_interval_and_verdict_agree_with_ties_and_zeros) {
    static const double values[] = {0, 1e-300, 90, 100, 100, 104, 105, 106, 200, 1e300};
    uint64_t state = 1;
    for (int round = 0; round < 1000; round++) {
        struct sequential_rule rule =
            sequential_rule(arena, 0.05 * random_below(&state, 3), 1 + random_below(&state, 60),
                            1 + random_below(&state, 50));
        struct sequence sequence = {.rule = &rule, .more_is_better = random_below(&state, 2)};
        unsigned old = random_below(&state, COUNT_OF(values) - 2);
        unsigned new = random_below(&state, COUNT_OF(values) - 2);
        unsigned spread = 1 + random_below(&state, 3);
        while (sequence_is_open(&sequence)) {
            double first = values[old + random_below(&state, spread)];
            sequence_add(&sequence, arena, first, values[new + random_below(&state, spread)]);
            check_agreement(&sequence);
        }
        arena_reset(arena);
    }
}

static enum trend steady(struct arena *arena, double threshold, double old, double new) {
    struct sequential_rule rule = sequential_rule(arena, threshold, 100, 1);
    struct sequence sequence = {.rule = &rule};
    while (sequence_is_open(&sequence)) {
        sequence_add(&sequence, arena, old, new);
    }
    return sequence_estimate(&sequence).trend;
}

UNIT(the_threshold_itself_is_the_same) {
    for (int percent = 0; percent <= 50; percent++) {
        assert_int_equal(steady(arena, percent / 100.0, 100, 100 + percent), TREND_SAME);
        assert_int_equal(steady(arena, percent / 100.0, 100 + percent, 100), TREND_SAME);
        assert_int_equal(steady(arena, percent / 100.0, 100, 100.01 + percent), TREND_SLOWER);
        assert_int_equal(steady(arena, percent / 100.0, 100.01 + percent, 100), TREND_FASTER);
    }
    assert_int_equal(steady(arena, 0.05, 0, 0), TREND_SAME);
    assert_int_equal(steady(arena, 0.05, 0, 1), TREND_SLOWER);
    assert_int_equal(steady(arena, 0.05, 1, 0), TREND_FASTER);
}

int main(int count, char **arguments) {
    is_full = count > 1 && strcmp(arguments[1], "--full") == 0;
    if (is_full) {
        printf("%-54s%12s%12s%12s%12s\n", "Share of runs, and median pairs", "plain", "drift",
               "outliers", "both");
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_tests_raise_no_alarm),
        cmocka_unit_test(a_small_loss_is_caught_in_little_noise),
        cmocka_unit_test(a_small_loss_is_caught_in_more_noise),
        cmocka_unit_test(a_large_loss_is_caught_in_much_noise),
        cmocka_unit_test(a_loss_is_not_called_the_same),
        cmocka_unit_test(quiet_tests_take_few_pairs),
        cmocka_unit_test(the_risk_holds_at_the_threshold_itself),
        cmocka_unit_test(ratio_interval_and_verdict_agree_with_ties_and_zeros),
        cmocka_unit_test(the_threshold_itself_is_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
