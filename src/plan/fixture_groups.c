#include "plan/fixture_groups.h"

#include <stdlib.h>

struct fixture_group **fixture_groups_find(struct arena *arena, const struct graph *graph) {
    struct fixture_group **of_node = ARENA_NEW(arena, struct fixture_group *, graph->count);
    size_t *roots = graph_components(graph, true);
    for (size_t fixture = graph->tests.count; fixture < graph->count; fixture++) {
        of_node[roots[fixture]] = ARENA_NEW(arena, struct fixture_group, 1);
    }
    for (size_t i = 0; i < graph->tests.count; i++) {
        struct fixture_group *group = of_node[i] = of_node[roots[i]];
        const struct test *most = group ? group->most_demanding : NULL;
        const struct test *test = graph->tests.items[i];
        if (group && test->needs.resources.count > (most ? most->needs.resources.count : 0)) {
            group->most_demanding = test;
        }
    }
    free(roots);
    return of_node;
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
