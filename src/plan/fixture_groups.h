/* Tests that share fixtures, and so must share a node. Only the placement calls it. */
#pragma once

#include "plan/graph.h"

struct fixture_group {
    const struct test *most_demanding; /**< The one with the most requests for devices. */
    bool has_begun;
    bool has_node;
    size_t node;
    index_list setups;            /**< Those that have succeeded, in that order. */
    size_t setups_on_node;        /**< How many of them have run on `node`. */
    bool is_restoring;            /**< The next of them is placed, or waits to be. */
    index_list waiting;           /**< Tests that wait for that. */
    const char *why_not_restored; /**< Why a setup could not be run again. */
};

/** By position: each test's fixture group, or NULL if it has no part in a fixture. */
struct fixture_group **fixture_groups_find(struct arena *arena, const struct graph *graph);

/** Whether some test that has not `finished`, by position, uses or cleans up what this sets up. */
bool fixture_groups_need_setup(const struct graph *graph, const bool *finished, size_t setup);
