#include "drivers/bench/sequential.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/** By pair n the boundary has spent at most `risk * (n / max_pairs) ^ pace`. */
static size_t *spend_risk(struct arena *arena, size_t max_pairs, double risk, double pace) {
    size_t *ranks = ARENA_NEW(arena, size_t, max_pairs + 1);
    /* The chance that a coin has shown k tails so far, and has never crossed the boundary. */
    double *chance = memory_alloc(max_pairs + 1, sizeof *chance);
    double spent = 0;
    size_t rank = 0;
    chance[0] = 1;
    for (size_t n = 1; n <= max_pairs; n++) {
        for (size_t k = n; k > rank; k--) {
            chance[k] = (chance[k] + chance[k - 1]) / 2;
        }
        chance[rank] /= 2;
        double allowed = risk * pow((double)n / (double)max_pairs, pace);
        while (spent + chance[rank] <= allowed) {
            spent += chance[rank++];
        }
        ranks[n] = rank;
    }
    free(chance);
    return ranks;
}

/* Most tests have not changed, so `same` spends early, to be done with them. `slower` saves more
 * for the close cases. */
struct sequential_rule sequential_rule(struct arena *arena, double threshold, size_t max_pairs,
                                       size_t comparisons) {
    size_t *plain = spend_risk(arena, max_pairs, SEQUENTIAL_RISK, 0.5);
    size_t *corrected = spend_risk(arena, max_pairs, SEQUENTIAL_RISK / (double)comparisons, 1);
    for (size_t n = 1; n <= max_pairs; n++) {
        corrected[n] = corrected[n] < plain[n] ? corrected[n] : plain[n];
    }
    /* Rounding must not put 107 over 100 beyond a threshold of 7%. */
    double limit = (1 + threshold) * (1 + 1e-14);
    return (struct sequential_rule){threshold, limit, max_pairs, comparisons, plain, corrected};
}

size_t sequential_fewest_pairs(const struct sequential_rule *rule) {
    for (size_t n = 1; n <= rule->max_pairs; n++) {
        if (rule->corrected[n]) {
            return n;
        }
    }
    return 0;
}

static double ratio_of(double old, double new) {
    return old == new ? 1
           : old > 0  ? fmin(new / old, SEQUENTIAL_MOST_RATIO)
                      : SEQUENTIAL_MOST_RATIO;
}

static enum trend trend_of(const struct sequence *sequence) {
    size_t pairs = sequence->samples[SIDE_OLD].count;
    size_t corrected = sequence->rule->corrected[pairs];
    size_t plain = sequence->rule->plain[pairs];
    bool rose = pairs - sequence->above < corrected;
    if (rose || pairs - sequence->below < corrected) {
        return rose == sequence->more_is_better ? TREND_FASTER : TREND_SLOWER;
    }
    return sequence->above < plain && sequence->below < plain ? TREND_SAME : TREND_INCONCLUSIVE;
}

bool sequence_is_open(const struct sequence *sequence) {
    return sequence->samples[SIDE_OLD].count < sequence->rule->max_pairs &&
           trend_of(sequence) == TREND_INCONCLUSIVE;
}

/* With seven pairs in eight on one side, a verdict is at most some tens of pairs away. */
bool sequence_looks_slower(const struct sequence *sequence) {
    const value_list *samples = sequence->samples;
    size_t pairs = samples[SIDE_OLD].count;
    size_t worse = sequence->more_is_better ? sequence->below : sequence->above;
    if (!worse || 8 * (pairs - worse) > pairs || !sequence_is_open(sequence)) {
        return false;
    }
    double ratio = ratio_of(samples[SIDE_OLD].items[0], samples[SIDE_NEW].items[0]);
    return pairs > 1 || ratio > 2 || ratio < 0.5;
}

void sequence_add(struct sequence *sequence, struct arena *arena, double old, double new) {
    double ratio = ratio_of(old, new);
    LIST_PUSH(arena, &sequence->samples[SIDE_OLD], old);
    LIST_PUSH(arena, &sequence->samples[SIDE_NEW], new);
    sequence->above += ratio > sequence->rule->limit;
    sequence->below += ratio < 1 / sequence->rule->limit;
}

static int compare_values(const void *left, const void *right) {
    double one = *(const double *)left;
    double other = *(const double *)right;
    return (one > other) - (one < other);
}

static double middle(const double *sorted, size_t count) {
    double lower = sorted[(count - 1) / 2];
    return lower + (sorted[count / 2] - lower) / 2;
}

double sequential_median(value_list values) {
    double *sorted = memory_alloc(values.count, sizeof *sorted);
    for (size_t i = 0; i < values.count; i++) {
        sorted[i] = values.items[i];
    }
    qsort(sorted, values.count, sizeof *sorted, compare_values);
    double median = middle(sorted, values.count);
    free(sorted);
    return median;
}

/* Evidence against a fair coin grows by the divergence from it, with each pair. */
static size_t guess_pairs_needed(const struct sequence *sequence) {
    size_t pairs = sequence->samples[SIDE_OLD].count;
    size_t beyond = sequence->above > sequence->below ? sequence->above : sequence->below;
    double share = ((double)beyond + 0.25) / ((double)pairs + 0.5);
    double divergence = share * log(2 * share) + (1 - share) * log(2 - 2 * share);
    double shared_by = 2 * beyond > pairs ? (double)sequence->rule->comparisons : 1;
    double evidence = log(shared_by / SEQUENTIAL_RISK) + 1;
    if (evidence > divergence * SEQUENTIAL_MOST_PAIRS) {
        return 0;
    }
    double needed = fmax(evidence / divergence, 1.5 * (double)pairs);
    return needed > SEQUENTIAL_MOST_PAIRS ? 0 : 10 * (size_t)ceil(needed / 10);
}

/* To leave 1 out of the interval is to claim a change, so that takes the corrected rank. */
static void bound(struct estimate *estimate, const double *sorted, size_t pairs,
                  const struct sequential_rule *rule) {
    size_t plain = rule->plain[pairs];
    size_t corrected = rule->corrected[pairs];
    estimate->bounded = plain > 0;
    if (estimate->bounded) {
        estimate->low = fmin(sorted[plain - 1], corrected ? fmax(sorted[corrected - 1], 1) : 1);
        estimate->high =
            fmax(sorted[pairs - plain], corrected ? fmin(sorted[pairs - corrected], 1) : 1);
    }
}

struct estimate sequence_estimate(const struct sequence *sequence) {
    size_t pairs = sequence->samples[SIDE_OLD].count;
    double *sorted = memory_alloc(pairs, sizeof *sorted);
    for (size_t i = 0; i < pairs; i++) {
        sorted[i] =
            ratio_of(sequence->samples[SIDE_OLD].items[i], sequence->samples[SIDE_NEW].items[i]);
    }
    qsort(sorted, pairs, sizeof *sorted, compare_values);
    struct estimate estimate = {.trend = trend_of(sequence), .ratio = middle(sorted, pairs)};
    bound(&estimate, sorted, pairs, sequence->rule);
    if (estimate.trend == TREND_INCONCLUSIVE) {
        estimate.pairs_needed = guess_pairs_needed(sequence);
    }
    free(sorted);
    return estimate;
}
