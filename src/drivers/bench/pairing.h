/* Pairs the tests of two builds by id, and makes one plan of them. */
#pragma once

#include "model/catalog.h"
#include "model/comparison.h"
#include "plan/graph.h"

struct pairing_entry {
    /** Stands in the plan for both. It has the needs of NEW, and the ties of both sides. */
    struct test planned;
    const struct test *tests[SIDES]; /**< NULL on a side that lacks it. */
    index_list old_needs;            /**< The entries without which it cannot run in OLD. */
    const char *difference;          /**< In what the two sides ask of it; or NULL. */
    bool supports;                   /**< It is a fixture, or another test comes after it. */
};

struct pairing {
    /** By `planned.index`: NEW's tests, then those of OLD alone that support others. */
    struct pairing_entry *entries;
    test_list planned;
    string_list only_in[SIDES];
};

/** The result lives in `arena`, and points to the graphs' tests. */
struct pairing pairing_make(struct arena *arena, const struct graph *old, const struct graph *new);

/** Whether both sides have the test, and it is no fixture. */
bool pairing_is_comparable(const struct pairing_entry *entry);

/** The test of one side, as it is to run in the entry's place. */
struct test pairing_turn(const struct pairing_entry *entry, enum side side);

/** Gives the test a copy of its steps that has no budgets. */
void pairing_drop_budgets(struct arena *arena, struct test *test);
