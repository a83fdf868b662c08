#include "plan/fixture_groups.h"

static void add_neighbours(struct arena *arena, const struct graph *graph, size_t from,
                           index_list neighbours, bool *seen, index_list *queue) {
    for (size_t i = 0; i < neighbours.count; i++) {
        size_t to = neighbours.items[i];
        bool by_fixture = from >= graph->tests.count || to >= graph->tests.count;
        if (by_fixture && !seen[to]) {
            seen[to] = true;
            LIST_PUSH(arena, queue, to);
        }
    }
}

struct fixture_group **fixture_groups_find(struct arena *arena, const struct graph *graph) {
    struct fixture_group **of_test = ARENA_NEW(arena, struct fixture_group *, graph->tests.count);
    bool *seen = ARENA_NEW(arena, bool, graph->count);
    for (size_t first = graph->tests.count; first < graph->count; first++) {
        struct fixture_group *group =
            seen[first] ? NULL : ARENA_NEW(arena, struct fixture_group, 1);
        index_list queue = {0};
        add_neighbours(arena, graph, first, (index_list){&first, 1}, seen, &queue);
        for (size_t i = 0; group && i < queue.count; i++) {
            size_t node = queue.items[i];
            add_neighbours(arena, graph, node, graph->nodes[node].next, seen, &queue);
            add_neighbours(arena, graph, node, graph->nodes[node].previous, seen, &queue);
            if (node < graph->tests.count) {
                const struct test *test = graph->tests.items[node];
                size_t most =
                    group->most_demanding ? group->most_demanding->needs.resources.count : 0;
                group->most_demanding =
                    test->needs.resources.count > most ? test : group->most_demanding;
                of_test[node] = group;
            }
        }
    }
    return of_test;
}

static bool leads_to_unfinished(const struct graph *graph, const bool *finished, size_t fixture) {
    index_list next = graph->nodes[fixture].next;
    for (size_t i = 0; i < next.count; i++) {
        if (next.items[i] < graph->tests.count && !finished[next.items[i]]) {
            return true;
        }
    }
    return false;
}

bool fixture_groups_need_setup(const struct graph *graph, const bool *finished, size_t setup) {
    index_list next = graph->nodes[setup].next;
    for (size_t i = 0; i < next.count; i++) {
        size_t ready = next.items[i];
        if (graph->nodes[ready].kind == NODE_FIXTURE_READY &&
            (leads_to_unfinished(graph, finished, ready) ||
             leads_to_unfinished(graph, finished, ready + 1))) {
            return true;
        }
    }
    return false;
}
