/* Which tests may share a process. A driver recognises the cases and has them grouped here, and the
 * batcher then works through each group. It is pure. */
#pragma once

#include "measure/frameworks/framework.h"
#include "plan/graph.h"

#include <stdint.h>

struct batch_program {
    const char *path;
    bool is_distrusted; /**< A case of it has ended otherwise alone than in a batch. */
};

/** Tests that differ in nothing but their case. */
struct batch_group {
    struct batch_program *program;
    size_t index;
    index_list members; /**< Their positions; at least two. */
    uint64_t key;       /**< The same in the next run, if they are alike in the same way. */
    /** Groups with the same number have one program, and become free to start together. */
    size_t family;

    /* The driver fills these in from earlier runs, and the batcher brings the last two up to date.
     */
    unsigned slots; /**< How many of its jobs can run at once. */
    double startup; /**< Seconds for a process, beside its cases; negative if unknown. */
    double turn;    /**< From 0 to 1: where in the round of its cases the last sample ended. */
};

struct batch_case {
    struct case_command command;
    struct batch_program *program; /**< NULL unless the test is one case of a program. */
    bool is_barred;                /**< By something that the test itself does not show. */
    string_list unset;         /**< Variables that would leave it out, also when it runs alone. */
    struct batch_group *group; /**< NULL if it runs as it would without batches. */
    double seconds;            /**< In a batch, when it last was in one; else negative. */
};

struct batch_plan {
    struct batch_case *cases; /**< By position. */
    LIST(struct batch_group *) groups;
    size_t families;
    double check; /**< The share of each group that is run alone as well, from 0 to 1. */
};

/** Sets `groups`, `families` and each case's group. Members keep the `order` of their positions. */
void batch_groups_form(struct arena *arena, const struct graph *graph, const size_t *order,
                       struct batch_plan *plan);

/** How many cases of a group of `size` are its sample. */
size_t batch_sample_size(size_t size, double check);
