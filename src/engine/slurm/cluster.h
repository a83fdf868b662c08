/* The executor that runs jobs through a worker on each node of a Slurm allocation. The driver of a
 * run opens it, and hands it to the engine once. */
#pragma once

#include "engine/executor.h"
#include "engine/slurm/allocation.h"
#include "engine/slurm/greeting.h"
#include "machine/mpi.h"

struct cluster_request {
    const string_list *salloc; /**< NULL for the allocation that tare is in. */
    unsigned jobs;             /**< On each node; 0 for its CPUs. */
    struct greeting greeting;
    struct waiter waiter;
};

/** Start with it zeroed. */
struct cluster {
    struct executor executor;
    struct mpi_launcher launcher;    /**< The driver sets it, if a test has ranks. */
    LIST(const struct task *) tasks; /**< By slot. */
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

/* cluster_executor.c */

/** Fills in the functions of `cluster->executor`. */
void cluster_connect(struct cluster *cluster);

/* cluster_ranks.c */

/** The node of each of the task's ranks, or else its one node. */
index_list cluster_nodes_of(const struct task *task, struct arena *arena);

/** Whether it is tare that says where the test's ranks run. */
bool cluster_places_ranks(const struct test *test);

/** Has the job's launcher start its ranks on the task's nodes, and shows them the GPUs there. */
void cluster_place_ranks(const struct cluster *cluster, const struct task *task, struct job *job,
                         struct arena *arena);
