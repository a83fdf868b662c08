/* The nodes that Slurm has granted: those of the job that tare is in, or of one that it asks
 * for. The cluster calls it. */
#pragma once

#include "engine/slurm/grants.h"
#include "engine/slurm/links.h"

/** Hears what salloc says while tare waits, and now and then how long that has been. */
struct waiter {
    void (*tell)(const char *text);
};

struct allocation {
    const char *job;
    string_list environment; /**< What Slurm's commands need to work in it. */
    string_list names;
    index_list cpus; /**< By node. */
    struct grants grants;
    uint64_t end_time;   /**< In seconds since 1970; 0 if it has none. */
    struct link *salloc; /**< NULL if it is not tare's to give back. */
};

/** With no `request`, the allocation that tare is in. `holder` is a command that says hello with
 *  its environment, and ends when it is told to. */
bool allocation_get(struct allocation *allocation, struct links *links, const string_list *request,
                    string_list holder, struct waiter waiter, struct error *err);

/** Asks the controller. Returns NULL if the job still runs, or if there is no telling; else its
 *  state, such as "CANCELLED". */
const char *allocation_ending(const struct allocation *allocation, struct links *links);

/** Gives the allocation back, if it is tare's. Does nothing the second time. */
void allocation_release(struct allocation *allocation, struct links *links);

/** Parses a value of SLURM_JOB_CPUS_PER_NODE, such as "72(x2),36". */
bool allocation_parse_cpus(struct arena *arena, const char *text, index_list *cpus);
