#include "plan/priority.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

struct ranked {
    double score;
    size_t position;
};

static int compare_ranked(const void *left_entry, const void *right_entry) {
    const struct ranked *left = left_entry;
    const struct ranked *right = right_entry;
    if (left->score != right->score) {
        return left->score > right->score ? -1 : 1;
    }
    return left->position > right->position ? 1 : -1;
}

/** Orders the tests by their scores, the highest first, and frees the scores. */
static size_t *order_by(struct arena *arena, const struct graph *graph, double *scores) {
    size_t count = graph->tests.count;
    struct ranked *ranked = memory_alloc(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        ranked[i] = (struct ranked){scores[i], i};
    }
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    size_t *order = ARENA_NEW(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = ranked[i].position;
    }
    free(ranked);
    free(scores);
    return order;
}

static double highest_next(const struct node *node, const double *scores, double at_least) {
    for (size_t i = 0; i < node->next.count; i++) {
        double score = scores[node->next.items[i]];
        at_least = score > at_least ? score : at_least;
    }
    return at_least;
}

double priority_mean_seconds(const double *seconds, size_t count) {
    double sum = 0;
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        sum += seconds[i] >= 0 ? seconds[i] : 0;
        known += seconds[i] >= 0;
    }
    return known ? sum / (double)known : -1;
}

size_t *priority_longest_first(struct arena *arena, const struct graph *graph,
                               const double *seconds) {
    /* With no history a test counts for little, so that chains and any COST still decide. */
    double usual = priority_mean_seconds(seconds, graph->tests.count);
    usual = usual > 0 ? usual : 0x1p-20;
    double *scores = memory_alloc(graph->count, sizeof *scores);
    for (size_t i = graph->count; i-- > 0;) {
        size_t node = graph->order[i];
        scores[node] = highest_next(&graph->nodes[node], scores, 0);
        if (node < graph->tests.count) {
            const struct test *test = graph->tests.items[node];
            scores[node] += test->has_cost       ? test->cost
                            : seconds[node] >= 0 ? seconds[node]
                                                 : usual;
        }
    }
    return order_by(arena, graph, scores);
}

/** What a node waits for, by index, so with the fixtures' nodes last. */
struct waits {
    index_list nodes;
    size_t tests; /**< How many of them are tests. */
    size_t next;  /**< The tests before this one have their places. */
    bool is_placed;
};

static struct waits *list_waits(struct arena *arena, const struct graph *graph) {
    struct waits *all = ARENA_NEW(arena, struct waits, graph->count);
    for (size_t i = 0; i < graph->count; i++) {
        for (size_t j = 0; j < graph->nodes[i].next.count; j++) {
            struct waits *waits = &all[graph->nodes[i].next.items[j]];
            LIST_PUSH(arena, &waits->nodes, i);
            waits->tests += i < graph->tests.count;
        }
    }
    return all;
}

/** The first test with no place yet that `node` waits for, or one of its fixtures; or SIZE_MAX. */
static size_t first_unplaced(struct waits *all, size_t node) {
    struct waits *waits = &all[node];
    while (waits->next < waits->tests && all[waits->nodes.items[waits->next]].is_placed) {
        waits->next++;
    }
    size_t first = waits->next < waits->tests ? waits->nodes.items[waits->next] : SIZE_MAX;
    for (size_t i = waits->tests; i < waits->nodes.count; i++) {
        size_t other = first_unplaced(all, waits->nodes.items[i]);
        first = other < first ? other : first;
    }
    return first;
}

size_t *priority_as_declared(struct arena *arena, const struct graph *graph) {
    size_t count = graph->tests.count;
    double *costs = memory_alloc(count, sizeof *costs);
    for (size_t i = 0; i < count; i++) {
        costs[i] = graph->tests.items[i]->cost;
    }
    struct arena scratch = {0};
    const size_t *by_cost = order_by(&scratch, graph, costs);
    struct waits *all = list_waits(&scratch, graph);
    size_t *stack = ARENA_NEW(&scratch, size_t, count);
    size_t *order = ARENA_NEW(arena, size_t, count);
    for (size_t i = 0, placed = 0; i < count; i++) {
        stack[0] = by_cost[i];
        for (size_t depth = !all[by_cost[i]].is_placed; depth > 0;) {
            size_t first = first_unplaced(all, stack[depth - 1]);
            if (first != SIZE_MAX) {
                stack[depth++] = first;
            } else {
                order[placed++] = stack[--depth];
                all[stack[depth]].is_placed = true;
            }
        }
    }
    arena_destroy(&scratch);
    return order;
}

size_t *priority_shuffled(struct arena *arena, const struct graph *graph, uint64_t seed) {
    double *scores = memory_alloc(graph->tests.count, sizeof *scores);
    for (size_t i = 0; i < graph->tests.count; i++) {
        scores[i] = (double)(random_next(&seed) >> 11);
    }
    return order_by(arena, graph, scores);
}
