/* Splits a selection over machines. A driver calls it for --shard. */
#pragma once

#include "plan/graph.h"

/** The tests of shard `number`, from 1, of `total`, in their order in the graph.
 *
 *  Tests that wait for each other stay together. The split depends only on the ids and the edges:
 *  not on the order of the tests, nor on how long they took. */
test_list shard_select(struct arena *arena, const struct graph *graph, size_t number, size_t total);

/** A digest of the ids, by which shards can be known to come from one selection. */
const char *shard_digest(struct arena *arena, test_list tests);
