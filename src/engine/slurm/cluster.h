/* A worker on each node of a Slurm allocation, as the engine's remote nodes. */
#pragma once

#include "engine/remote.h"
#include "engine/slurm/allocation.h"
#include "engine/slurm/greeting.h"

struct cluster_request {
    const string_list *salloc; /**< NULL for the allocation that tare is in. */
    unsigned jobs;             /**< On each node; 0 for its CPUs. */
    struct greeting greeting;
    struct waiter waiter;
};

/** Start with it zeroed. */
struct cluster {
    struct remote remote;
    struct links links;
    struct allocation allocation;
    size_t first_link; /**< The nodes' links follow each other. */
    struct reply *replies;
    bool *is_reported;    /**< By node: its loss has been told. */
    struct link *current; /**< Whose news is being told. */
    struct buffer payload;
    double next_ping;
    const char *ending;
};

/** Returns once every worker has answered. Each node's resources are left empty, and its GPUs are
 *  in `replies`. Close the cluster either way. */
bool cluster_open(struct cluster *cluster, const struct cluster_request *request,
                  struct error *err);

/** Ends the workers, gives back the allocation if it is tare's, and frees the cluster. */
void cluster_close(struct cluster *cluster);

/* cluster_talk.c */

/** Fills in the functions of `cluster->remote`. */
void cluster_connect(struct cluster *cluster);
