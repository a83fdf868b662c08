/* What a tree of processes holds in memory at one moment, from the kernel's cheap counters. The
 * keeper's sampler calls it.
 *
 * Those count a shared page once for each process, so they only give bounds. The exact figure
 * takes a walk over every page, which is worth its cost only where the bounds lie far apart. */
#pragma once

#include "base/list.h"

#include <stdint.h>
#include <sys/types.h>

struct process_cost {
    pid_t pid;
    pid_t parent;
    bool is_asleep;
    bool is_fork;   /**< It has not replaced its parent's program, and may share its heap. */
    uint64_t image; /**< The same in processes that are forks of one program. */
    uint64_t faults;
    double cpu_seconds; /**< With that of the children that it has reaped. */
    /* Resident bytes. */
    uint64_t anonymous;
    uint64_t mapped; /**< Of files and of shared memory. */
    uint64_t peak;   /**< 0 if it was not read. */
};

typedef LIST(struct process_cost) cost_list;

struct footprint {
    uint64_t least;
    uint64_t most;
    uint64_t anonymous; /**< The plain sum. */
    uint64_t members;   /**< Changes when a process comes, goes or starts another program. */
    uint64_t faults;    /**< Changes when a process touches a new page, or copies a shared one. */
    double cpu_seconds;
    bool is_awake; /**< One of them is. */
};

/** `processes` has parents before their children, and siblings together. The children of vfork(),
 *  whose memory is their parent's own, are left with none. */
struct footprint footprint_of(cost_list processes);

/** The parent of the process at `child`, or NULL. For children in their order, `*from` starts at 0
 *  and spares each search what the last one passed. */
struct process_cost *footprint_find_parent(cost_list processes, size_t child, size_t *from);

/** Whether the lower bound is too far below the upper one to stand for it. */
bool footprint_is_vague(const struct footprint *footprint);

/** The best figure for `now`, given that the tree held `exact` bytes when it was as in `then`. */
uint64_t footprint_estimate(const struct footprint *now, const struct footprint *then,
                            uint64_t exact);
