/* Tells the engine which test starts next, and on which node. It has no I/O and no clock.
 *
 * On one machine there is no node to choose, and the scheduler counts the slots and devices. On a
 * cluster the scheduler has no limit on slots, and only says which tests are free to start; so
 * dependencies, locks and exclusive tests mean what they always do. This finds each a node, in
 * order of priority. One that finds none holds on to what is free on the nearest fit, so it is not
 * starved. */
#pragma once

#include "plan/nodes.h"
#include "plan/schedule.h"

struct placement;

struct placed {
    struct assignment assignment;
    size_t node;      /**< Where its job runs. */
    index_list ranks; /**< If it spans nodes: the node of each rank. */
    /** It is a setup that has its result, and runs again because its node was lost. */
    bool restores;
    bool is_suspect; /**< A node has been lost while it ran this test. */
};

/** `order` is from priority.h. The arguments must outlive the placement. */
struct placement *placement_create(const struct graph *graph, const size_t *order,
                                   struct nodes *nodes);

/* As in schedule.h. */
bool placement_next(struct placement *placement, struct placed *placed);
void placement_keep_order(struct placement *placement);
void placement_finish(struct placement *placement, size_t position, enum status status);
void placement_set_aside(struct placement *placement, size_t position);
void placement_offer_again(struct placement *placement, size_t position);
void placement_stop(struct placement *placement, bool clean_up);
bool placement_is_done(const struct placement *placement);

/** Nothing more is placed on the node. Each test that was running there must then be either
 *  finished or retried. */
void placement_lose_node(struct placement *placement, size_t node);

/** Has a test placed again. It shares no node with another that is retried, so that if that node
 *  is lost too, the blame is plain. */
void placement_retry(struct placement *placement, size_t position);

void placement_destroy(struct placement *placement);
