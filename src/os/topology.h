/* The cores of this machine, from hwloc, which is loaded only when a test is to be pinned. The pool
 * shares them out, and keepers pin programs to them. */
#pragma once

#include "base/error.h"
#include "base/list.h"

struct core {
    unsigned number; /**< hwloc's logical index, by which Open MPI knows it. */
    unsigned node;   /**< Cores of one NUMA node have the same, and are neighbours in a list. */
    index_list cpus; /**< Its hardware threads, in the kernel's numbers. */
};

typedef LIST(struct core) core_list;

/** The cores that have a CPU that this process may use; at least one. Of a topology that hwloc is
 *  told to make up, all of them. */
bool topology_read(struct arena *arena, core_list *cores, struct error *err);

/** A set of CPUs, as the kernel takes it. A zeroed one changes nothing. */
struct affinity {
    void *mask;
    size_t size;
};

struct affinity affinity_of(struct arena *arena, index_list cpus);

/** Pins this process. Safe after vfork(). Returns false with the cause in errno. */
bool affinity_apply(struct affinity affinity);
