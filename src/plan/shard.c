#include "plan/shard.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/table.h"
#include "plan/heap.h"

#include <stdlib.h>

/** Tests that are connected by edges. */
struct group {
    size_t tests;
    struct slice key; /**< The first of their stable ids. */
    size_t first_node;
};

static int compare_keys(struct slice left, struct slice right) {
    int order =
        memcmp(left.data, right.data, left.length < right.length ? left.length : right.length);
    return order ? order : (left.length > right.length) - (left.length < right.length);
}

static int compare_groups(const void *left_group, const void *right_group) {
    const struct group *left = left_group;
    const struct group *right = right_group;
    if (left->tests != right->tests) {
        return left->tests > right->tests ? -1 : 1;
    }
    int order = compare_keys(left->key, right->key);
    return order ? order : (left->first_node > right->first_node ? 1 : -1);
}

/** One group for each test, the largest first. Those of tests that are not a root are empty. */
static struct group *list_groups(const struct graph *graph, const size_t *roots) {
    size_t count = graph->tests.count;
    struct group *groups = memory_alloc(count, sizeof *groups);
    for (size_t i = 0; i < count; i++) {
        struct slice key = test_stable_id(graph->tests.items[i]->id);
        groups[i] = (struct group){0, key, i};
        struct group *group = &groups[roots[i]];
        group->tests++;
        group->key = compare_keys(key, group->key) < 0 ? key : group->key;
    }
    qsort(groups, count, sizeof *groups, compare_groups);
    return groups;
}

test_list shard_select(struct arena *arena, const struct graph *graph, size_t number,
                       size_t total) {
    size_t count = graph->tests.count;
    size_t *roots = graph_components(graph, false);
    struct group *groups = list_groups(graph, roots);

    /* Each group goes to the shard with the fewest tests: a heap of tests * total + shard. */
    bool *mine = memory_alloc(count, sizeof *mine);
    struct heap loads = {0};
    for (size_t shard = 0; shard < total && shard < count; shard++) {
        heap_push(&loads, shard);
    }
    for (size_t i = 0; total && i < count && groups[i].tests; i++) {
        size_t load = heap_pop(&loads);
        mine[groups[i].first_node] = load % total == number - 1;
        heap_push(&loads, load + groups[i].tests * total);
    }

    test_list tests = {0};
    for (size_t i = 0; i < count; i++) {
        if (mine[roots[i]]) {
            LIST_PUSH(arena, &tests, graph->tests.items[i]);
        }
    }
    heap_destroy(&loads);
    free(mine);
    free(groups);
    free(roots);
    return tests;
}

const char *shard_digest(struct arena *arena, test_list tests) {
    uint64_t sum = 0;
    for (size_t i = 0; i < tests.count; i++) {
        uint64_t hash = table_hash(test_stable_id(tests.items[i]->id));
        sum += random_next(&hash);
    }
    return arena_format(arena, "%016jx", (uintmax_t)sum);
}
