/* Nodes that run jobs in place of this machine's keepers. */
#pragma once

#include "machine/mpi.h"
#include "plan/nodes.h"
#include "process/job.h"

/** Either the result of a job, or the loss of a node with all its jobs. */
struct remote_news {
    size_t node;
    size_t tag;
    struct result result;
    const char *loss;   /**< Why the node was lost; NULL for a result. */
    double heard_at;    /**< With a loss: when the node last gave a sign of life. */
    const char *ending; /**< With a loss: if set, why all the nodes are gone. */
};

struct remote {
    struct nodes nodes;
    enum status unavailable; /**< For a test that needs more than they have. */
    struct mpi_launcher launcher;
    void *context;

    /** `tag` comes back with the result. If the node is gone, its loss comes instead. */
    void (*start)(void *context, size_t node, const struct job *job, size_t tag);
    void (*cancel)(void *context, size_t node, size_t tag, bool at_once);
    /** As pool_wait(). */
    bool (*wait)(void *context, double deadline, struct arena *arena, struct remote_news *news);
    /** Asks each of these nodes for a sign of life, which comes before it starts another job. */
    void (*ping)(void *context, index_list nodes);
    /** Whether each of these nodes still answers. If not, its loss is yet to come. */
    bool (*are_alive)(void *context, index_list nodes);
    /** Adds the options that give a step of srun all the GPUs on these nodes. */
    void (*ask_for_gpus)(void *context, struct arena *arena, index_list nodes, string_list *words);
    /** Ends the workers, and gives back what was allocated for them. */
    void (*close)(void *context);
};
