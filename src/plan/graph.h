/* What must finish before what. A driver builds the graph, and the rest of plan/ reads it.
 *
 * * A fixture adds two nodes: "ready" stands between its setups and its users, and "done"
 * between those and its clean-ups. So the edges grow with the sum of these, not with their
 * product. */
#pragma once

#include "model/test.h"

enum node_kind {
    NODE_TEST,
    NODE_FIXTURE_READY,
    NODE_FIXTURE_DONE,
};

struct node {
    enum node_kind kind;
    const char *name; /**< The test's id, or the fixture's name. */
    index_list next;
    index_list previous;
    index_list depends; /**< Those of `previous` that a test depends on. */
};

/** Node i is test i; the fixtures' nodes follow, each "done" right after its "ready". */
struct graph {
    struct arena arena;
    test_list tests;
    struct node *nodes;
    size_t count;
    size_t *order; /**< All nodes, each after those that it waits for. */
};

/** `tests` must outlive the graph. Fails on a cycle, and names it. Destroy the graph either way. */
bool graph_init(struct graph *graph, test_list tests, struct error *err);

/** The ids of the tests and the fixture setups that the test at `position` needs directly. */
string_list graph_setups_of(const struct graph *graph, struct arena *arena, size_t position);

/** By node: the first of the nodes that edges connect it with. The caller frees the array. */
size_t *graph_components(const struct graph *graph, bool only_by_fixtures);

void graph_destroy(struct graph *graph);
