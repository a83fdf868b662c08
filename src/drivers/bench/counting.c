#include "drivers/bench/counting.h"

#include <math.h>

enum {
    PAIRS_FOR_SAME = 2,
    PAIRS_FOR_CHANGE = 3,
    /* A few counts show only a part of how far counts spread. */
    SPREADS_OF_MARGIN = 5,
};

/** Counts repeat if they lie within this share of each other. */
static const double MOST_SPREAD = 0.001;

static double spread_of(value_list counts) {
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < counts.count; i++) {
        least = fmin(least, counts.items[i]);
        most = fmax(most, counts.items[i]);
    }
    return most / least - 1;
}

/** Inconclusive unless the counts repeat, and lie clear of the threshold. */
static struct estimate estimate_of_repeats(const struct sequence *sequence) {
    double old = spread_of(sequence->samples[SIDE_OLD]);
    double new = spread_of(sequence->samples[SIDE_NEW]);
    double margin = 1 + SPREADS_OF_MARGIN * (old + new);
    double limit = sequence->rule->limit;
    double ratio = sequence_estimate(sequence).ratio;
    struct estimate estimate = {.trend = TREND_INCONCLUSIVE,
                                .ratio = ratio,
                                .bounded = true,
                                .low = ratio / margin,
                                .high = ratio * margin};
    if (fmax(old, new) <= MOST_SPREAD) {
        bool is_within = estimate.low >= 1 / limit && estimate.high <= limit;
        estimate.trend = estimate.low > limit        ? TREND_SLOWER
                         : estimate.high < 1 / limit ? TREND_FASTER
                         : is_within                 ? TREND_SAME
                                                     : TREND_INCONCLUSIVE;
    }
    return estimate;
}

bool counting_is_open(const struct counting *counting) {
    return counting->sequence.samples[SIDE_OLD].count && !counting->repeats &&
           sequence_is_open(&counting->sequence);
}

/* A first run may fill a cache on disk. */
static bool follows_warm_up(const struct counting *counting, double old, double new) {
    const value_list *samples = counting->sequence.samples;
    return !counting->had_warm_up && samples[SIDE_OLD].count == 1 &&
           fmax(fabs(old / samples[SIDE_OLD].items[0] - 1),
                fabs(new / samples[SIDE_NEW].items[0] - 1)) > MOST_SPREAD;
}

void counting_add(struct counting *counting, struct arena *arena, double old, double new) {
    struct sequence *sequence = &counting->sequence;
    if (follows_warm_up(counting, old, new)) {
        *sequence = (struct sequence){.rule = sequence->rule};
        counting->had_warm_up = true;
    }
    sequence_add(sequence, arena, old, new);
    enum trend trend = estimate_of_repeats(sequence).trend;
    size_t needed =
        trend == TREND_SAME && !counting->had_warm_up ? PAIRS_FOR_SAME : PAIRS_FOR_CHANGE;
    counting->repeats = trend != TREND_INCONCLUSIVE && sequence->samples[SIDE_OLD].count >= needed;
}

struct estimate counting_estimate(const struct counting *counting) {
    return (counting->repeats ? estimate_of_repeats : sequence_estimate)(&counting->sequence);
}
