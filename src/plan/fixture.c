#include "plan/fixture.h"

#include "model/catalog.h"

struct fixture *fixture_index_get(struct fixture_index *index, const struct test *test,
                                  const char *name) {
    const char *key = arena_format(&index->arena, "%zu %s", test->suite->fixture_scope, name);
    struct fixture *fixture = table_ensure(&index->by_key, key, &index->arena, sizeof *fixture);
    if (!fixture->name) {
        fixture->name = name;
        LIST_PUSH(&index->arena, &index->all, fixture);
    }
    return fixture;
}

void fixture_index_init(struct fixture_index *index, test_list tests) {
    *index = (struct fixture_index){0};
    for (size_t position = 0; position < tests.count; position++) {
        const struct test *test = tests.items[position];
        const struct fixtures *names = &test->fixtures;
        for (size_t i = 0; i < names->sets_up.count; i++) {
            struct fixture *fixture = fixture_index_get(index, test, names->sets_up.items[i]);
            LIST_PUSH(&index->arena, &fixture->setups, position);
        }
        for (size_t i = 0; i < names->required.count; i++) {
            struct fixture *fixture = fixture_index_get(index, test, names->required.items[i]);
            LIST_PUSH(&index->arena, &fixture->users, position);
        }
        for (size_t i = 0; i < names->cleans_up.count; i++) {
            struct fixture *fixture = fixture_index_get(index, test, names->cleans_up.items[i]);
            LIST_PUSH(&index->arena, &fixture->cleanups, position);
        }
    }
}

void fixture_index_destroy(struct fixture_index *index) {
    table_destroy(&index->by_key);
    arena_destroy(&index->arena);
}

static void choose_all(index_list positions, bool *chosen, struct arena *arena, index_list *queue) {
    for (size_t i = 0; i < positions.count; i++) {
        if (!chosen[positions.items[i]]) {
            chosen[positions.items[i]] = true;
            LIST_PUSH(arena, queue, positions.items[i]);
        }
    }
}

void fixture_choose_whole(test_list tests, bool *chosen) {
    struct fixture_index index;
    fixture_index_init(&index, tests);
    index_list queue = {0};
    struct table by_id = {0};
    for (size_t i = 0; i < tests.count; i++) {
        table_put(&by_id, tests.items[i]->id, &tests.items[i]);
        if (chosen[i]) {
            LIST_PUSH(&index.arena, &queue, i);
        }
    }
    for (size_t next = 0; next < queue.count; next++) {
        const struct test *test = tests.items[queue.items[next]];
        for (size_t i = 0; i < test->depends.count && !test->skip_reason; i++) {
            struct test **found = table_get(&by_id, test->depends.items[i]->id);
            size_t position = found ? (size_t)(found - tests.items) : 0;
            choose_all((index_list){&position, found != NULL}, chosen, &index.arena, &queue);
        }
        string_list names = {0};
        strings_extend(&index.arena, &names, test->fixtures.sets_up);
        strings_extend(&index.arena, &names, test->fixtures.required);
        strings_extend(&index.arena, &names, test->fixtures.cleans_up);
        for (size_t i = 0; i < names.count && !test->skip_reason; i++) {
            struct fixture *fixture = fixture_index_get(&index, test, names.items[i]);
            if (!fixture->marked) {
                fixture->marked = true;
                choose_all(fixture->setups, chosen, &index.arena, &queue);
                choose_all(fixture->cleanups, chosen, &index.arena, &queue);
            }
        }
    }
    table_destroy(&by_id);
    fixture_index_destroy(&index);
}
