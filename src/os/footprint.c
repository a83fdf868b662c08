#include "os/footprint.h"

#include "base/random.h"

enum {
    /* Each process maps the C library and its kin, which accounts for this much. */
    NEGLIGIBLE = 8 << 20
};

struct process_cost *footprint_find_parent(cost_list processes, size_t child, size_t *from) {
    for (size_t i = *from; i < child; i++) {
        if (processes.items[i].pid == processes.items[child].parent) {
            *from = i;
            return &processes.items[i];
        }
    }
    return NULL;
}

/** The least of its anonymous memory that no process before it has too. */
static uint64_t surely_own(const struct process_cost *process, const struct process_cost *parent) {
    if (!process->is_fork) {
        return process->anonymous;
    }
    /* It cannot have inherited more than its parent ever had, if that is still the same. */
    bool is_bounded = parent && parent->image == process->image && parent->peak;
    return is_bounded && process->anonymous > parent->peak ? process->anonymous - parent->peak : 0;
}

/* A true fork starts without the pages of files, so it never matches its parent in both. */
static bool borrows_memory(const struct process_cost *process, const struct process_cost *parent) {
    return process->is_fork && parent && process->anonymous == parent->anonymous &&
           process->mapped == parent->mapped;
}

static uint64_t larger(uint64_t one, uint64_t other) {
    return one > other ? one : other;
}

struct footprint footprint_of(cost_list processes) {
    struct footprint sum = {0};
    uint64_t most_mapped = 0;
    uint64_t most_anonymous = 0;
    size_t from = 0;
    for (size_t i = 0; i < processes.count; i++) {
        struct process_cost *process = &processes.items[i];
        const struct process_cost *parent = footprint_find_parent(processes, i, &from);
        if (borrows_memory(process, parent)) {
            process->anonymous = process->mapped = 0;
        }
        uint64_t identity = (uint64_t)process->pid ^ process->image << 16;
        sum.least += surely_own(process, parent);
        sum.most += process->anonymous + process->mapped;
        sum.anonymous += process->anonymous;
        sum.members += random_next(&identity);
        sum.is_awake |= !process->is_asleep;
        sum.faults += process->faults;
        sum.cpu_seconds += process->cpu_seconds;
        most_mapped = larger(most_mapped, process->mapped);
        most_anonymous = larger(most_anonymous, process->anonymous);
    }
    sum.least = larger(sum.least, most_anonymous) + most_mapped;
    return sum;
}

bool footprint_is_vague(const struct footprint *footprint) {
    return footprint->most - footprint->least > larger(NEGLIGIBLE, footprint->most / 25);
}

/* Among the same processes, anonymous pages that are new are not shared. Pages that were given up
 * may have been counted in the exact figure, whatever their kind. */
uint64_t footprint_estimate(const struct footprint *now, const struct footprint *then,
                            uint64_t exact) {
    if (now->members != then->members) {
        return now->least;
    }
    uint64_t mapped_then = then->most - then->anonymous;
    uint64_t mapped_now = now->most - now->anonymous;
    uint64_t plus = exact + now->anonymous;
    uint64_t minus = then->anonymous + (mapped_then > mapped_now ? mapped_then - mapped_now : 0);
    uint64_t estimate = larger(plus > minus ? plus - minus : 0, now->least);
    return estimate < now->most ? estimate : now->most;
}
