#include "measure/drift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECENT = 5,
    SEARCH_STEPS = 30,
    ENDS = 4, /* How many ends of a series are searched by themselves. */
};

/* Of the chance of a false alarm; the ends divide the rest. */
static const double SHARE_OF_WHOLE = 0.9;

/* Fits whose squared errors exceed the best by fewer variances than this form a 95% confidence set
 * for the change point. */
static const double CONFIDENT_VARIANCES = 7.35;

static int compare_values(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void sort_into(double *sorted, const double *values, size_t count) {
    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_values);
}

static double median(const double *values, size_t count) {
    double sorted[DRIFT_MOST_RUNS];
    sort_into(sorted, values, count);
    return sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
}

/** How many of the sorted values are below `value`, or with `or_equal` not above it. */
static size_t count_below(const double *sorted, size_t count, double value, bool or_equal) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        bool is_below = sorted[middle] < value || (or_equal && sorted[middle] == value);
        low = is_below ? middle + 1 : low;
        count = is_below ? count : middle;
    }
    return low;
}

/** The logarithm of E[exp(-tilt U)] exp(tilt pairs), where U counts the pairs that are in one order
 *  between random groups of `few` and `many`. U's generating function is a Gaussian binomial. */
static double log_bound(size_t few, size_t many, double pairs, double tilt) {
    double product = 1;
    for (size_t i = 1; i <= few; i++) {
        product *= expm1(-tilt * (double)(many + i)) / expm1(-tilt * (double)i) * (double)i /
                   (double)(many + i);
    }
    return log(product) + tilt * pairs;
}

/** An upper bound on the chance that U is at most `pairs`. It has one minimum over the tilt. */
static double tail_bound(size_t few, size_t many, double pairs) {
    double low = log(1e-4);
    double high = log(20);
    for (int i = 0; i < SEARCH_STEPS; i++) {
        double third = (high - low) / 3;
        bool falls = log_bound(few, many, pairs, exp(low + third)) >
                     log_bound(few, many, pairs, exp(high - third));
        low += falls ? third : 0;
        high -= falls ? 0 : third;
    }
    return exp(log_bound(few, many, pairs, exp(low)));
}

struct split {
    size_t place;
    double chance;
    bool rises;
};

/** The split whose two sides differ the most surely. */
static struct split find_split(const double *values, size_t count) {
    double sorted[DRIFT_MOST_RUNS];
    sort_into(sorted, values, count);
    struct split best = {.chance = 1};
    double most_deviations = 0;
    double rising_pairs = 0;
    double excess = 0; /* Pairs across the split that rise, less those that fall. */
    for (size_t place = 1; place < count; place++) {
        excess += (double)(count - count_below(sorted, count, values[place - 1], true)) -
                  (double)count_below(sorted, count, values[place - 1], false);
        double pairs = (double)(place * (count - place));
        double deviations = fabs(excess) / sqrt(pairs * (double)(count + 1) / 3);
        if (deviations > most_deviations) {
            most_deviations = deviations;
            rising_pairs = (pairs + excess) / 2;
            best = (struct split){place, 1, excess > 0};
        }
    }
    size_t few = best.place < count - best.place ? best.place : count - best.place;
    double contrary = fmin(rising_pairs, (double)(few * (count - few)) - rising_pairs);
    /* Most series are noise, and are spared the bound. */
    if (most_deviations > 2.5) {
        best.chance = 2 * (double)(count - 1) * tail_bound(few, count - few, contrary);
    }
    return best;
}

struct fit {
    double error; /**< The sum of the squares. */
    double before;
    double now;
};

/** Fits a level that steps at `since`, or from there on climbs evenly. */
static struct fit fit_shape(const double *values, size_t count, size_t since, bool is_creep) {
    double sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0, sum_yy = 0, x = 0;
    for (size_t i = 0; i < count; i++) {
        double y = values[i] - values[0];
        x = i < since ? 0 : is_creep ? x + 1 : 1;
        sum_x += x;
        sum_y += y;
        sum_xx += x * x;
        sum_xy += x * y;
        sum_yy += y * y;
    }
    double n = (double)count;
    double covariance = sum_xy - sum_x * sum_y / n;
    double slope = covariance / (sum_xx - sum_x * sum_x / n);
    double before = values[0] + (sum_y - slope * sum_x) / n;
    return (struct fit){sum_yy - sum_y * sum_y / n - slope * covariance, before,
                        before + slope * x};
}

/** From the differences of neighbours, on which a step or an outlier has little effect. */
static double noise_variance(const double *values, size_t count) {
    double gaps[DRIFT_MOST_RUNS];
    for (size_t i = 1; i < count; i++) {
        gaps[i - 1] = fabs(values[i] - values[i - 1]);
    }
    double deviation = median(gaps, count - 1) / 0.6745;
    return deviation * deviation / 2;
}

/** Replaces each value that lies far from both its neighbours' side by the median of the three. */
static void drop_outliers(double *kept, const double *values, size_t count, double variance) {
    for (size_t i = 0; i < count; i++) {
        double usual = median(&values[i == 0 ? 0 : i + 1 == count ? i - 2 : i - 1], 3);
        kept[i] = pow(values[i] - usual, 2) > 16 * variance ? usual : values[i];
    }
}

static struct drift describe(const double *values, size_t count) {
    double kept[DRIFT_MOST_RUNS];
    double variance = noise_variance(values, count);
    drop_outliers(kept, values, count, variance);
    struct drift drift = {0};
    double least = INFINITY;
    for (size_t shape = 0; shape < 2; shape++) {
        for (size_t since = 1; since < count; since++) {
            struct fit fit = fit_shape(kept, count, since, shape);
            if (fit.error < least) {
                least = fit.error;
                drift = (struct drift){1, shape, fit.before, fit.now, since, since, since};
            }
        }
    }
    for (size_t since = 1; since < count; since++) {
        if (fit_shape(kept, count, since, drift.is_creep).error <=
            least + CONFIDENT_VARIANCES * variance) {
            drift.earliest = since < drift.earliest ? since : drift.earliest;
            drift.latest = since > drift.latest ? since : drift.latest;
        }
    }
    return drift;
}

static bool is_worse(double before, double now, bool rises, struct drift_rule rule) {
    double loss = rises ? now - before : before - now;
    return rule.worse != (rises ? DRIFT_DOWN : DRIFT_UP) && loss > 0 && loss >= rule.least &&
           loss >= DRIFT_LEAST_SHARE * fabs(before);
}

/* After a change for the better, or a loss that was made good, the search goes on from there. */
static bool find_from(const double *values, size_t first, size_t count, struct drift_rule rule,
                      double share, struct drift *found) {
    double chance = 0;
    while (count - first > RECENT) {
        struct split split = find_split(values + first, count - first);
        chance = fmax(chance, split.chance / share);
        if (!drift_stands(chance, 1)) {
            return false;
        }
        *found = describe(values + first, count - first);
        double recent = median(values + count - RECENT, RECENT);
        if (is_worse(found->before, found->now, split.rises, rule) &&
            is_worse(found->before, recent, split.rises, rule)) {
            found->chance = chance;
            found->since += first;
            found->earliest += first;
            found->latest += first;
            return true;
        }
        first += split.place;
    }
    return false;
}

/* A gain that was lost again leaves no split whose sides differ much, but for one in the end. */
bool drift_find(const double *values, size_t count, struct drift_rule rule, struct drift *found) {
    bool is_found = find_from(values, 0, count, rule, SHARE_OF_WHOLE, found);
    for (size_t i = 0, first = 0; i < ENDS; i++) {
        struct drift late;
        first += (count - first) / 3;
        if (find_from(values, first, count, rule, (1 - SHARE_OF_WHOLE) / ENDS, &late) &&
            (!is_found || late.chance < found->chance)) {
            *found = late;
            is_found = true;
        }
    }
    return is_found;
}

bool drift_stands(double chance, size_t series) {
    return chance * (double)series <= DRIFT_FALSE_ALARMS;
}

size_t drift_least_runs(size_t series) {
    size_t count = RECENT + 1;
    while (!drift_stands(2 * (double)(count - 1) * tail_bound(count / 2, count - count / 2, 0) /
                             SHARE_OF_WHOLE,
                         series)) {
        count++;
    }
    return count;
}
