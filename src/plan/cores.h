/* Shares out a machine's cores among the tests that are pinned. The pool calls it. */
#pragma once

#include "os/topology.h"

struct cores {
    core_list all;
    unsigned *users; /**< By core. */
};

/** Adds to `taken` the places of `count` cores, or of all if there are fewer. They are free ones as
 *  long as there are any, and lie in as few NUMA nodes as can be. `taken` has room for them. */
void cores_take(struct cores *cores, size_t count, index_list *taken);

/** Gives those back, and empties the list. */
void cores_release(struct cores *cores, index_list *taken);
