/* Seeded random numbers that are the same on every machine, for shuffles and for property tests. */
#pragma once

#include <stdint.h>

/** The next number of the SplitMix64 sequence. Any value of `state` is a good seed. */
static inline uint64_t random_next(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}
