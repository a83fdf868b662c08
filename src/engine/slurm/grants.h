/* The GPUs that a job holds on each node, and how a step asks for them. The allocation reads
 * them, and the cluster asks for them.
 *
 * * A step that says nothing inherits the job's request. That is too much for one node after
 * --gpus, too little after --gpus-per-task, and nothing after a plain --exclusive. */
#pragma once

#include "base/list.h"
#include "base/slice.h"

/** With a zeroed one, steps say nothing. */
struct grants {
    index_list gpus; /**< By node; empty if the job's own request suits every step. */
    bool is_total;   /**< The job asked for a number of GPUs in all. */
};

/** `text` is what `scontrol --details show job` prints. */
struct grants grants_parse(struct arena *arena, struct slice text, const char *job, size_t nodes);

/** Adds srun's options for all the GPUs on `nodes`. A node may be repeated, next to itself. */
void grants_ask(const struct grants *grants, struct arena *arena, index_list nodes,
                string_list *words);
