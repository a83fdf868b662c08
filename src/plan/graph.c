#include "plan/graph.h"

#include "base/memory.h"
#include "plan/fixture.h"

#include <stdlib.h>

static void link_nodes(struct graph *graph, size_t from, size_t to) {
    LIST_PUSH(&graph->arena, &graph->nodes[from].next, to);
    LIST_PUSH(&graph->arena, &graph->nodes[to].previous, from);
}

static void link_tests(struct graph *graph) {
    test_list tests = graph->tests;
    size_t end = 0;
    for (size_t i = 0; i < tests.count; i++) {
        end = tests.items[i]->index < end ? end : tests.items[i]->index + 1;
    }
    /* By index in the catalog: the position plus one, or 0 for a test that is not selected. */
    size_t *places = memory_alloc(end, sizeof *places);
    for (size_t i = 0; i < tests.count; i++) {
        places[tests.items[i]->index] = i + 1;
        graph->nodes[i].name = tests.items[i]->id;
    }
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = tests.items[i];
        for (size_t j = 0; j < test->depends.count + test->after.count; j++) {
            bool depends = j < test->depends.count;
            size_t index =
                (depends ? test->depends.items[j] : test->after.items[j - test->depends.count])
                    ->index;
            if (index >= end || !places[index]) {
                continue;
            }
            link_nodes(graph, places[index] - 1, i);
            if (depends) {
                LIST_PUSH(&graph->arena, &graph->nodes[i].depends, places[index] - 1);
            }
        }
    }
    free(places);
}

static void link_fixture(struct graph *graph, const struct fixture *fixture, size_t ready) {
    size_t done = ready + 1;
    graph->nodes[ready] = (struct node){.kind = NODE_FIXTURE_READY, .name = fixture->name};
    graph->nodes[done] = (struct node){.kind = NODE_FIXTURE_DONE, .name = fixture->name};
    /* A fixture with only one of the three roles orders nothing, and must not tie a shard. */
    if (!!fixture->setups.count + !!fixture->users.count + !!fixture->cleanups.count < 2) {
        return;
    }
    link_nodes(graph, ready, done);
    for (size_t i = 0; i < fixture->setups.count; i++) {
        link_nodes(graph, fixture->setups.items[i], ready);
    }
    for (size_t i = 0; i < fixture->users.count; i++) {
        size_t user = fixture->users.items[i];
        /* As in ctest, a test that is disabled needs no fixture. */
        if (!graph->tests.items[user]->skip_reason) {
            link_nodes(graph, ready, user);
            link_nodes(graph, user, done);
        }
    }
    for (size_t i = 0; i < fixture->cleanups.count; i++) {
        link_nodes(graph, done, fixture->cleanups.items[i]);
    }
}

static size_t first_waiting(index_list nodes, const size_t *waiting) {
    size_t i = 0;
    while (!waiting[nodes.items[i]]) {
        i++;
    }
    return nodes.items[i];
}

/* Each node that still waits, waits for another such node, so a walk among them ends in a cycle. */
static void name_cycle(struct graph *graph, const size_t *waiting, struct error *err) {
    bool *seen = ARENA_NEW(&graph->arena, bool, graph->count);
    size_t node = 0;
    while (!waiting[node]) {
        node++;
    }
    for (; !seen[node] || graph->nodes[node].kind != NODE_TEST;
         node = first_waiting(graph->nodes[node].previous, waiting)) {
        seen[node] = true;
    }
    string_list names = {0};
    size_t first = node;
    const char *last_name = NULL;
    do {
        const char *name = graph->nodes[node].name;
        bool is_test = graph->nodes[node].kind == NODE_TEST;
        if (is_test || name != last_name) {
            LIST_PUSH(&graph->arena, &names,
                      is_test ? name : arena_format(&graph->arena, "(fixture %s)", name));
        }
        last_name = name;
        node = first_waiting(graph->nodes[node].previous, waiting);
    } while (node != first);
    error_set(err, "a dependency cycle, in which each test waits for the next: %s -> %s",
              strings_join(&graph->arena, names, " -> "), graph->nodes[first].name);
}

static bool sort_nodes(struct graph *graph, struct error *err) {
    size_t *waiting = memory_alloc(graph->count, sizeof *waiting);
    size_t sorted = 0;
    for (size_t i = 0; i < graph->count; i++) {
        waiting[i] = graph->nodes[i].previous.count;
        if (!waiting[i]) {
            graph->order[sorted++] = i;
        }
    }
    for (size_t i = 0; i < sorted; i++) {
        index_list next = graph->nodes[graph->order[i]].next;
        for (size_t j = 0; j < next.count; j++) {
            if (--waiting[next.items[j]] == 0) {
                graph->order[sorted++] = next.items[j];
            }
        }
    }
    if (sorted < graph->count) {
        name_cycle(graph, waiting, err);
    }
    free(waiting);
    return sorted == graph->count;
}

bool graph_init(struct graph *graph, test_list tests, struct error *err) {
    struct fixture_index fixtures;
    fixture_index_init(&fixtures, tests);
    *graph = (struct graph){.tests = tests, .count = tests.count + 2 * fixtures.all.count};
    graph->nodes = ARENA_NEW(&graph->arena, struct node, graph->count);
    graph->order = ARENA_NEW(&graph->arena, size_t, graph->count);
    link_tests(graph);
    for (size_t i = 0; i < fixtures.all.count; i++) {
        link_fixture(graph, fixtures.all.items[i], tests.count + 2 * i);
    }
    fixture_index_destroy(&fixtures);
    return sort_nodes(graph, err);
}

string_list graph_setups_of(const struct graph *graph, struct arena *arena, size_t position) {
    string_list ids = {0};
    index_list previous = graph->nodes[position].previous;
    for (size_t i = 0; i < previous.count; i++) {
        const struct node *node = &graph->nodes[previous.items[i]];
        for (size_t j = 0; node->kind == NODE_FIXTURE_READY && j < node->previous.count; j++) {
            LIST_PUSH(arena, &ids, graph->nodes[node->previous.items[j]].name);
        }
    }
    strings_extend(arena, &ids, test_ids(arena, graph->tests.items[position]->depends));
    strings_sort_unique(&ids);
    return ids;
}

static size_t find_root(size_t *parents, size_t node) {
    while (parents[node] != node) {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    return node;
}

size_t *graph_components(const struct graph *graph, bool only_by_fixtures) {
    size_t *roots = memory_alloc(graph->count, sizeof *roots);
    for (size_t i = 0; i < graph->count; i++) {
        roots[i] = i;
    }
    for (size_t i = 0; i < graph->count; i++) {
        for (size_t j = 0; j < graph->nodes[i].next.count; j++) {
            size_t next = graph->nodes[i].next.items[j];
            if (!only_by_fixtures || i >= graph->tests.count || next >= graph->tests.count) {
                size_t one = find_root(roots, i);
                size_t other = find_root(roots, next);
                roots[one > other ? one : other] = one > other ? other : one;
            }
        }
    }
    for (size_t i = 0; i < graph->count; i++) {
        roots[i] = find_root(roots, i);
    }
    return roots;
}

void graph_destroy(struct graph *graph) {
    arena_destroy(&graph->arena);
}
