#include "model/run_kind.h"

const struct run_kind *run_kind(const struct run *run) {
    static const struct run_kind tests = {.has_verdicts = true};
    static const struct run_kind build = {.has_stages = true, .has_verdicts = true};
    static const struct run_kind bench = {.has_stages = true, .has_comparisons = true};
    static const struct run_kind debugging = {0};
    static const struct build unknown;
    return run->bench.sides[SIDE_OLD] && run->bench.sides[SIDE_NEW] ? &bench
           : memcmp(&run->build, &unknown, sizeof unknown) != 0     ? &build
           : run->debugged                                          ? &debugging
                                                                    : &tests;
}
