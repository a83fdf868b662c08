#include "drivers/bench/pairing.h"

#include "store/compare.h"

struct pairing_builder {
    struct arena *arena;
    struct pairing pairing;
    struct table entries[SIDES]; /**< By the id on that side. */
    /** Of every planned test, so that the engine runs no side's pre-test commands by itself. */
    const struct suite *suite;
};

/** `model` is `new` if there is one, and else `old`. */
static void add_entry(struct pairing_builder *builder, const struct test *model,
                      const struct test *old, const struct test *new) {
    struct pairing *pairing = &builder->pairing;
    struct pairing_entry *entry = &pairing->entries[pairing->planned.count];
    struct test *planned = &entry->planned;
    *entry = (struct pairing_entry){.planned = *model, .tests = {old, new}};
    planned->index = pairing->planned.count;
    planned->suite = builder->suite;
    planned->fixtures = (struct fixtures){0};
    planned->after = planned->depends = (test_list){0};
    if (!new && planned->error_reason) {
        planned->skip_reason = planned->error_reason;
    }
    if (old && !planned->needs.resources.count) {
        planned->needs.resources = old->needs.resources;
    }
    for (enum side side = 0; side < SIDES; side++) {
        if (entry->tests[side]) {
            table_put(&builder->entries[side], entry->tests[side]->id, entry);
        }
    }
    LIST_PUSH(builder->arena, &pairing->planned, planned);
}

static void add_entries(struct pairing_builder *builder, const struct graph *old,
                        const struct graph *new) {
    struct arena *arena = builder->arena;
    string_list *only_in = builder->pairing.only_in;
    const size_t *matches =
        compare_match(arena, test_ids(arena, new->tests), test_ids(arena, old->tests));
    for (size_t i = 0; i < new->tests.count; i++) {
        bool paired = matches[i] != COMPARE_UNMATCHED;
        add_entry(builder, new->tests.items[i], paired ? old->tests.items[matches[i]] : NULL,
                  new->tests.items[i]);
        if (!paired) {
            LIST_PUSH(arena, &only_in[SIDE_NEW], new->tests.items[i]->id);
        }
    }
    for (size_t i = 0; i < old->tests.count; i++) {
        const struct test *test = old->tests.items[i];
        if (table_get(&builder->entries[SIDE_OLD], test->id)) {
            continue;
        }
        LIST_PUSH(arena, &only_in[SIDE_OLD], test->id);
        bool is_awaited = false;
        for (size_t j = 0; j < old->nodes[i].next.count; j++) {
            is_awaited = is_awaited || old->nodes[old->nodes[i].next.items[j]].kind == NODE_TEST;
        }
        if (is_awaited || test_is_fixture(test)) {
            add_entry(builder, test, test, NULL);
        }
    }
}

/* A fixture's name means nothing outside its suite. */
static void add_names(struct arena *arena, string_list *names, string_list more,
                      const struct suite *suite) {
    for (size_t i = 0; i < more.count; i++) {
        const char *name =
            suite->index ? arena_format(arena, "%s of suite %zu", more.items[i], suite->index + 1)
                         : more.items[i];
        LIST_PUSH(arena, names, name);
    }
}

static void tie_fixtures(struct arena *arena, struct pairing_entry *entry) {
    struct fixtures *all = &entry->planned.fixtures;
    for (enum side side = 0; side < SIDES; side++) {
        const struct test *test = entry->tests[side];
        if (test) {
            add_names(arena, &all->sets_up, test->fixtures.sets_up, test->suite);
            add_names(arena, &all->required, test->fixtures.required, test->suite);
            add_names(arena, &all->cleans_up, test->fixtures.cleans_up, test->suite);
        }
    }
    strings_sort_unique(&all->sets_up);
    strings_sort_unique(&all->required);
    strings_sort_unique(&all->cleans_up);
    entry->supports = entry->supports || test_is_fixture(&entry->planned);
}

static void tie(struct pairing_builder *builder, enum side side, test_list earlier,
                test_list *ties) {
    for (size_t i = 0; i < earlier.count; i++) {
        struct pairing_entry *other = table_get(&builder->entries[side], earlier.items[i]->id);
        if (other) {
            other->supports = true;
            LIST_PUSH(builder->arena, ties, &other->planned);
        }
    }
}

/* A failure in OLD fails nothing, so there the ties only order, and the needs are kept apart. */
static void tie_old(struct pairing_builder *builder, const struct graph *old, size_t position) {
    const struct test *test = old->tests.items[position];
    struct pairing_entry *entry = table_get(&builder->entries[SIDE_OLD], test->id);
    if (!entry) {
        return;
    }
    tie(builder, SIDE_OLD, test->after, &entry->planned.after);
    tie(builder, SIDE_OLD, test->depends, &entry->planned.after);
    string_list needs = graph_setups_of(old, builder->arena, position);
    for (size_t i = 0; i < needs.count; i++) {
        const struct pairing_entry *needed = table_get(&builder->entries[SIDE_OLD], needs.items[i]);
        if (needed) {
            LIST_PUSH(builder->arena, &entry->old_needs, needed->planned.index);
        }
    }
}

struct pairing pairing_make(struct arena *arena, const struct graph *old, const struct graph *new) {
    struct suite *suite = ARENA_NEW(arena, struct suite, 1);
    *suite = (struct suite){.path = ".", .name = "bench", .folder = "/", .source = "/"};
    struct pairing_builder builder = {.arena = arena, .suite = suite};
    builder.pairing.entries =
        ARENA_NEW(arena, struct pairing_entry, old->tests.count + new->tests.count);
    add_entries(&builder, old, new);
    for (size_t i = 0; i < builder.pairing.planned.count; i++) {
        struct pairing_entry *entry = &builder.pairing.entries[i];
        tie_fixtures(arena, entry);
        if (entry->tests[SIDE_NEW]) {
            tie(&builder, SIDE_NEW, entry->tests[SIDE_NEW]->after, &entry->planned.after);
            tie(&builder, SIDE_NEW, entry->tests[SIDE_NEW]->depends, &entry->planned.depends);
        }
    }
    for (size_t i = 0; i < old->tests.count; i++) {
        tie_old(&builder, old, i);
    }
    table_destroy(&builder.entries[SIDE_OLD]);
    table_destroy(&builder.entries[SIDE_NEW]);
    return builder.pairing;
}

bool pairing_is_comparable(const struct pairing_entry *entry) {
    return entry->tests[SIDE_OLD] && entry->tests[SIDE_NEW] && !test_is_fixture(&entry->planned);
}

struct test pairing_turn(const struct pairing_entry *entry, enum side side) {
    struct test test = *entry->tests[side];
    test.needs = entry->planned.needs;
    return test;
}

void pairing_drop_budgets(struct arena *arena, struct test *test) {
    step_list steps = {0};
    LIST_EXTEND(arena, &steps, test->steps);
    for (size_t i = 0; i < steps.count; i++) {
        steps.items[i].budgets = (budget_list){0};
    }
    test->steps = steps;
}
