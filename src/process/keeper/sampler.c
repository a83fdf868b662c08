#include "process/keeper/sampler.h"

#include "os/clock.h"
#include "os/process_cost.h"

#include <math.h>
#include <time.h>

static const double SHORTEST_PAUSE = 0.01;
/* The shares of a core for the looks and for the walks. */
static const double LOOK_SHARE = 0.0055;
static const double WALK_SHARE = 0.001;
/* Beyond this, what the keeper spent between two looks went on the output, not on waking up. */
static const double MOST_WAKING_COST = 200e-6;
/* A short test may borrow this much for walks, or it would get none. */
static const double MOST_DEBT = 0.01;
static const double PATIENCE_WITH_BUSY_TREE = 0.25;

enum {
    FEW_FAULTS = 1000
};

static double own_cpu_seconds(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void sampler_begin(struct sampler *sampler, double now) {
    sampler->due = now + sampler->slowness * SHORTEST_PAUSE;
    sampler->peak = 0;
    sampler->walked_at = sampler->walked_at > 0 ? sampler->walked_at : now;
}

static double debt_at(const struct sampler *sampler, double now) {
    return fmax(0, sampler->debt - WALK_SHARE * (now - sampler->walked_at));
}

/* A walk tells most once the tree has stopped touching new pages, so it waits for that a while. */
static bool wants_walk(const struct sampler *sampler, const struct footprint *tree, double now) {
    const struct footprint *walked = &sampler->walked;
    bool is_known = tree->members == walked->members &&
                    tree->faults < walked->faults + FEW_FAULTS &&
                    tree->most < walked->most + walked->most / 25;
    const struct footprint *last = &sampler->last;
    bool is_calm =
        !tree->is_awake || (tree->members == last->members && tree->faults == last->faults &&
                            tree->cpu_seconds > last->cpu_seconds);
    double debt = debt_at(sampler, now);
    return footprint_is_vague(tree) && !is_known &&
           (sampler->keeps_timeline || tree->most > sampler->peak) &&
           (is_calm ? debt < MOST_DEBT
                    : debt == 0 && now > sampler->walked_at + PATIENCE_WITH_BUSY_TREE);
}

/** Returns the CPU time that it took. */
static double walk(struct sampler *sampler, cost_list costs, const struct footprint *tree,
                   double now) {
    double start = own_cpu_seconds();
    uint64_t bytes = 0;
    for (size_t i = 0; i < costs.count; i++) {
        if (costs.items[i].anonymous || costs.items[i].mapped) {
            bytes += process_cost_share(costs.items[i].pid);
        }
    }
    /* If a process let go of pages meanwhile, its share of them was counted again in the others. */
    struct footprint after = footprint_of(process_cost_list(&sampler->arena));
    if (after.members == tree->members && after.most >= tree->most - tree->most / 50) {
        sampler->walked = after;
        sampler->walked_bytes = bytes;
    }
    double cost = own_cpu_seconds() - start;
    sampler->debt = debt_at(sampler, now) + cost;
    sampler->walked_at = now;
    return cost;
}

static void record(struct sampler *sampler, struct arena *arena, const struct footprint *tree,
                   double seconds, double cpu_seconds) {
    uint64_t memory = footprint_estimate(tree, &sampler->walked, sampler->walked_bytes);
    sampler->last = *tree;
    sampler->peak = memory > sampler->peak ? memory : sampler->peak;
    sampler->cpu_seconds = fmax(sampler->cpu_seconds, cpu_seconds + tree->cpu_seconds);
    if (sampler->keeps_timeline && memory) {
        timeline_add(&sampler->timeline, arena,
                     (struct sample){seconds, sampler->cpu_seconds, memory});
    }
}

void sampler_look(struct sampler *sampler, struct arena *arena, double seconds,
                  double cpu_seconds) {
    double start = own_cpu_seconds();
    double now = clock_now();
    double walk_cost = 0;
    arena_reset(&sampler->arena);
    cost_list costs = process_cost_list(&sampler->arena);
    struct footprint tree = footprint_of(costs);
    if (wants_walk(sampler, &tree, now)) {
        walk_cost = walk(sampler, costs, &tree, now);
    }
    record(sampler, arena, &tree, seconds, cpu_seconds);
    /* The first look at a process costs several times the usual, which must not open a long gap. */
    double waking = fmin(start - sampler->own_cpu_seconds, MOST_WAKING_COST);
    sampler->own_cpu_seconds = own_cpu_seconds();
    double cost = waking + sampler->own_cpu_seconds - start - walk_cost;
    sampler->usual_cost += (cost - sampler->usual_cost) / 4;
    sampler->due =
        clock_now() + sampler->slowness * fmax(SHORTEST_PAUSE, sampler->usual_cost / LOOK_SHARE);
}

void sampler_destroy(struct sampler *sampler) {
    arena_destroy(&sampler->arena);
}
