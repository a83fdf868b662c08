/* Decides whether NEW executes more instructions than OLD. Counts that repeat settle in two or
 * three pairs, and others go to the sequential test. It is pure; trial.c calls it. */
#pragma once

#include "drivers/bench/sequential.h"

/** Start with `sequence.rule` set. */
struct counting {
    struct sequence sequence;
    bool had_warm_up; /**< The first pair was dropped, since it differed from the second. */
    bool repeats;     /**< It is settled by that. */
};

/** Whether it has begun, and another pair would be of use. */
bool counting_is_open(const struct counting *counting);

/** Both counts are above 0. */
void counting_add(struct counting *counting, struct arena *arena, double old, double new);

/** For at least one pair. */
struct estimate counting_estimate(const struct counting *counting);
