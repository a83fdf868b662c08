/* Decides, pair by pair, whether new differs from old: a sequential sign test. It is pure.
 *
 * Were the median ratio at some value, each pair would fall above it like the toss of a coin. So
 * the chance that so few ever fall on one side can be worked out exactly, whatever the noise, and a
 * little of the allowed chance is spent at each pair. docs/bench.md has the argument. */
#pragma once

#include "model/comparison.h"

enum {
    SEQUENTIAL_USUAL_PAIRS = 100,
    SEQUENTIAL_MOST_PAIRS = 10000,
};

#define SEQUENTIAL_USUAL_THRESHOLD 0.05

/** The chance of any false `slower` in a run, of any false `faster`, and of each false `same`. */
#define SEQUENTIAL_RISK 0.01

/** The ratio of a value that rose from 0, and the largest that there is. */
#define SEQUENTIAL_MOST_RATIO 1e9

struct sequential_rule {
    double threshold;
    double limit; /**< Ratios from its inverse up to it count as the same. */
    size_t max_pairs;
    size_t comparisons;
    /* By the number of pairs: a value is ruled out if fewer pairs than this lie at or beyond it. */
    const size_t *plain;
    const size_t *corrected; /**< Allows for all the comparisons. */
};

/** The rule for one of `comparisons`. It takes time in the square of `max_pairs`. */
struct sequential_rule sequential_rule(struct arena *arena, double threshold, size_t max_pairs,
                                       size_t comparisons);

/** How many pairs the clearest `slower` takes; 0 if that is more than the rule allows. */
size_t sequential_fewest_pairs(const struct sequential_rule *rule);

/** The state of one comparison. Start with the first two fields set. */
struct sequence {
    const struct sequential_rule *rule;
    bool more_is_better;
    value_list samples[SIDES];
    size_t above; /**< Pairs whose ratio is above the limit. */
    size_t below; /**< Pairs whose ratio is below its inverse. */
};

/** Whether it has neither a verdict nor all its pairs. */
bool sequence_is_open(const struct sequence *sequence);

/** Whether it is open, and nearly all its pairs are worse than the threshold. A single pair must be
 *  more than twice as bad. */
bool sequence_looks_slower(const struct sequence *sequence);

/** Adds a pair to an open sequence. The values are finite, and not negative. */
void sequence_add(struct sequence *sequence, struct arena *arena, double old, double new);

/** For at least one pair. The trend is `slower` or `faster` just when all of the interval lies
 *  beyond the threshold, and `same` just when all of it lies within. */
struct estimate sequence_estimate(const struct sequence *sequence);

/** Of at least one value. */
double sequential_median(value_list values);
