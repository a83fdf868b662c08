/* The slots and devices of the nodes that run tests, and where a test fits among them. An executor
 * describes its nodes so, and the placement shares them out. */
#pragma once

#include "plan/resources.h"

#define NODES_ANY SIZE_MAX

struct cluster_node {
    const char *name;
    unsigned slots;
    unsigned cpus; /**< Slurm allows as many ranks, whatever -j says. 0 counts as `slots`. */
    struct resources resources;

    bool is_lost;
    unsigned busy;
    bool has_suspect;
    /* What tests that wait hold on to, during one round of placing. */
    uint64_t round;
    unsigned held;
    bool devices_are_held;
};

struct nodes {
    struct cluster_node *items;
    size_t count;
    /** It is tare's own. It is never lost, and a test with more ranks than it has CPUs still runs.
     */
    bool is_one_machine;
    uint64_t round; /**< Raising it lets go of all that is held. */
};

struct demand {
    const struct test *test;
    const struct test *companion; /**< If set, it must fit the same node later. */
    size_t node;                  /**< The one that it must run on, or NODES_ANY. */
    bool is_suspect;
};

/** What a test has of the nodes. It takes either a part of one, or all of several. */
struct share {
    size_t node;
    unsigned slots;
    size_t *devices;  /**< By request; NULL if it has none. */
    index_list ranks; /**< The node of each, if there are several. */
    bool is_suspect;
};

enum fit {
    FIT_NOW,
    FIT_LATER, /**< It holds on to what it can, for this round. */
    FIT_NEVER,
};

/** If the test fits now, takes its share, which lives in `arena`. */
enum fit nodes_take(struct nodes *nodes, struct arena *arena, const struct demand *demand,
                    struct share *share);

void nodes_release(struct nodes *nodes, const struct test *test, const struct share *share);

/** Whether the test, on its own, would fit if no node were lost. */
bool nodes_fitted_once(const struct nodes *nodes, const struct test *test);

/** Why the test can never fit. */
const char *nodes_explain(const struct nodes *nodes, struct arena *arena,
                          const struct demand *demand);
