#include "os/topology.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <sched.h>
#include <string.h>

/* clang-format off */
#define HWLOC_FUNCTIONS(X) \
    X(topology_init) X(topology_load) X(topology_destroy) X(topology_is_thissystem) \
    X(get_cpubind) X(get_type_depth) X(get_obj_by_depth) X(bitmap_alloc_full) X(bitmap_free) \
    X(bitmap_next) X(bitmap_isset) X(bitmap_first)
/* clang-format on */

struct hwloc {
#define MEMBER(name) __typeof__(hwloc_##name) *(name);
    HWLOC_FUNCTIONS(MEMBER)
#undef MEMBER
};

static bool load(struct hwloc *hwloc, struct error *err) {
    void *library = dlopen("libhwloc.so.15", RTLD_LAZY);
    bool ok = library != NULL;
#define FIND(name)                                                                                 \
    ok = ok && (hwloc->name = (__typeof__(hwloc->name))dlsym(library, "hwloc_" #name));
    HWLOC_FUNCTIONS(FIND)
#undef FIND
    return ok || FAIL(err, "pinning needs hwloc 2 (libhwloc15): %s", dlerror());
}

static core_list list_cores(const struct hwloc *hwloc, hwloc_topology_t topology,
                            hwloc_const_cpuset_t allowed, struct arena *arena) {
    int depth = hwloc->get_type_depth(topology, HWLOC_OBJ_CORE);
    /* Some virtual machines tell of no cores. */
    depth = depth < 0 ? hwloc->get_type_depth(topology, HWLOC_OBJ_PU) : depth;
    core_list cores = {0};
    for (hwloc_obj_t object = hwloc->get_obj_by_depth(topology, depth, 0); object;
         object = object->next_cousin) {
        struct core core = {
            object->logical_index, (unsigned)hwloc->bitmap_first(object->nodeset), {0}};
        for (int cpu = -1; (cpu = hwloc->bitmap_next(object->cpuset, cpu)) >= 0;) {
            if (hwloc->bitmap_isset(allowed, (unsigned)cpu)) {
                LIST_PUSH(arena, &core.cpus, (size_t)cpu);
            }
        }
        if (core.cpus.count) {
            LIST_PUSH(arena, &cores, core);
        }
    }
    return cores;
}

bool topology_read(struct arena *arena, core_list *cores, struct error *err) {
    struct hwloc hwloc;
    hwloc_topology_t topology = NULL;
    *cores = (core_list){0};
    if (!load(&hwloc, err)) {
        return false;
    }
    if (hwloc.topology_init(&topology) != 0) {
        return FAIL_ERRNO(err, "hwloc cannot start");
    }
    hwloc_cpuset_t allowed = hwloc.bitmap_alloc_full();
    if (allowed && hwloc.topology_load(topology) == 0 &&
        (!hwloc.topology_is_thissystem(topology) ||
         hwloc.get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD) == 0)) {
        *cores = list_cores(&hwloc, topology, allowed, arena);
    }
    hwloc.bitmap_free(allowed);
    hwloc.topology_destroy(topology);
    return cores->count || FAIL(err, "hwloc finds no core that tare may use");
}

struct affinity affinity_of(struct arena *arena, index_list cpus) {
    size_t end = 0;
    for (size_t i = 0; i < cpus.count; i++) {
        end = cpus.items[i] < end ? end : cpus.items[i] + 1;
    }
    struct affinity affinity = {.size = CPU_ALLOC_SIZE(end)};
    affinity.mask = end ? arena_alloc(arena, affinity.size) : NULL;
    for (size_t i = 0; i < cpus.count; i++) {
        CPU_SET_S(cpus.items[i], affinity.size, (cpu_set_t *)affinity.mask);
    }
    return affinity;
}

bool affinity_apply(struct affinity affinity) {
    return !affinity.mask || sched_setaffinity(0, affinity.size, affinity.mask) == 0;
}
