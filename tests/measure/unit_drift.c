/* The search for drift, on simulated histories. With --full it runs enough of them to print rates.
 */
#include "measure/drift.h"
#include "unit.h"

#include <math.h>
#include <stdio.h>

enum {
    RUNS = 100,
    TESTS = 1000,
    SERIES = 3 * TESTS, /* Wall time, CPU time and memory. */
};

static bool is_full;
static const struct drift_rule COST = {DRIFT_UP, 0};

static double uniform(uint64_t *state) {
    return ((double)(random_next(state) >> 11) + 0.5) * 0x1p-53;
}

struct history {
    size_t since;
    double step;
    double creep;    /**< For each run. */
    double outliers; /**< The share of runs that take up to three times as long. */
};

static void simulate(double *values, struct history history, uint64_t *state) {
    for (size_t i = 0; i < RUNS; i++) {
        double noise = 0.03 * sqrt(-2 * log(uniform(state))) * cos(2 * M_PI * uniform(state));
        double level =
            i < history.since
                ? 1
                : (1 + history.step) * pow(1 + history.creep, (double)(i + 1 - history.since));
        values[i] = level * (1 + noise);
        values[i] *= uniform(state) < history.outliers ? 1 + 2 * uniform(state) : 1;
    }
}

static bool stands(const double *values, struct drift_rule rule, struct drift *drift) {
    return drift_find(values, RUNS, rule, drift) && drift_stands(drift->chance, SERIES);
}

static void expect_found(const char *what, struct history history) {
    uint64_t state = 1;
    size_t trials = is_full ? 2000 : 200, found = 0, shaped = 0, covered = 0;
    for (size_t trial = 0; trial < trials; trial++) {
        double values[RUNS];
        struct drift drift;
        simulate(values, history, &state);
        if (stands(values, COST, &drift)) {
            found++;
            shaped += drift.is_creep == (history.creep > 0);
            covered += drift.earliest <= history.since && history.since <= drift.latest;
        }
    }
    printf("%s: found in %zu of %zu histories; the right shape in %zu, the start in range in %zu\n",
           what, found, trials, shaped, covered);
    assert_true(found >= trials * 9 / 10);
    assert_true(shaped >= found * 9 / 10);
    assert_true(covered >= found * 85 / 100);
}

UNIT(a_step_is_found_within_ten_runs) {
    expect_found("a step of 10%, 10 runs ago", (struct history){.since = RUNS - 10, .step = 0.1});
}

UNIT(a_creep_is_found_within_forty_runs) {
    expect_found("a creep of 0.5% a run, for 40 runs",
                 (struct history){.since = RUNS - 40, .creep = 0.005});
}

UNIT(outliers_do_not_hide_a_step) {
    expect_found("a step of 30%, 20 runs ago, with 2% outliers",
                 (struct history){.since = RUNS - 20, .step = 0.3, .outliers = 0.02});
}

/* Few series, so that a quick test sees many histories; the bound is the same for any number. */
UNIT(unchanged_histories_seldom_raise_an_alarm) {
    size_t histories = 200, series = is_full ? SERIES : 30;
    for (int noisy = 0; noisy < 2; noisy++) {
        uint64_t state = 2;
        size_t alarms = 0;
        for (size_t history = 0; history < histories; history++) {
            bool is_raised = false;
            for (size_t i = 0; i < series; i++) {
                double values[RUNS];
                struct drift drift;
                simulate(values, (struct history){.outliers = noisy ? 0.2 : 0}, &state);
                is_raised |=
                    drift_find(values, RUNS, (struct drift_rule){DRIFT_EITHER, 0}, &drift) &&
                    drift_stands(drift.chance, series);
            }
            alarms += is_raised;
        }
        printf("no change in %zu series%s: an alarm in %zu of %zu histories\n", series,
               noisy ? ", with 20% outliers" : "", alarms, histories);
        assert_true(alarms < histories / 20);
    }
}

UNIT(a_gain_is_no_drift_and_hides_no_later_loss) {
    uint64_t state = 3;
    double values[RUNS];
    struct drift drift;
    simulate(values, (struct history){.since = 40, .step = -0.5}, &state);
    assert_false(stands(values, COST, &drift));
    assert_true(stands(values, (struct drift_rule){DRIFT_DOWN, 0}, &drift));
    assert_int_equal(drift.since, 40);
    for (size_t i = 80; i < RUNS; i++) {
        values[i] *= 1.3;
    }
    assert_true(stands(values, COST, &drift));
    assert_int_equal(drift.since, 80);
    assert_true(fabs(drift.now / drift.before - 1.3) < 0.05);
}

UNIT(a_gain_that_was_lost_again_is_a_drift) {
    uint64_t state = 4;
    double values[RUNS];
    struct drift drift;
    simulate(values, (struct history){0}, &state);
    for (size_t i = 50; i < 75; i++) {
        values[i] /= 2;
    }
    assert_true(stands(values, COST, &drift));
    assert_int_equal(drift.since, 75);
}

UNIT(a_loss_that_was_made_good_or_is_too_small_is_no_drift) {
    double values[RUNS];
    struct drift drift;
    for (size_t i = 0; i < RUNS; i++) {
        values[i] = i < 50 ? 1 : 2;
    }
    assert_true(stands(values, COST, &drift));
    assert_true(drift.earliest == 50 && drift.latest == 50 && !drift.is_creep);
    assert_false(stands(values, (struct drift_rule){DRIFT_UP, 1.5}, &drift));
    for (size_t i = RUNS - 4; i < RUNS; i++) {
        values[i] = 1;
    }
    assert_false(stands(values, COST, &drift));
}

UNIT(the_least_runs_are_just_enough) {
    for (size_t series = 1; series < 10000000; series *= 7) {
        size_t least = drift_least_runs(series);
        for (size_t count = least - 1; count <= least; count++) {
            double values[DRIFT_MOST_RUNS];
            struct drift drift;
            for (size_t i = 0; i < count; i++) {
                values[i] = i < count / 2 ? 1 : 2;
            }
            assert_int_equal(drift_find(values, count, COST, &drift) &&
                                 drift_stands(drift.chance, series),
                             count == least);
        }
    }
}

int main(int count, char **words) {
    is_full = count > 1 && strcmp(words[1], "--full") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_found_within_ten_runs),
        cmocka_unit_test(a_creep_is_found_within_forty_runs),
        cmocka_unit_test(outliers_do_not_hide_a_step),
        cmocka_unit_test(unchanged_histories_seldom_raise_an_alarm),
        cmocka_unit_test(a_gain_is_no_drift_and_hides_no_later_loss),
        cmocka_unit_test(a_gain_that_was_lost_again_is_a_drift),
        cmocka_unit_test(a_loss_that_was_made_good_or_is_too_small_is_no_drift),
        cmocka_unit_test(the_least_runs_are_just_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
