/* Made-up suites for the tests of planning. */
#pragma once

#include "model/catalog.h"
#include "unit.h"

static inline test_list plain_tests(struct arena *arena, size_t count) {
    static const struct suite suite = {.name = "made-up"};
    test_list tests = {0};
    for (size_t i = 0; i < count; i++) {
        struct test *test = ARENA_NEW(arena, struct test, 1);
        *test = (struct test){.id = arena_format(arena, "t%zu", i), .suite = &suite, .index = i};
        LIST_PUSH(arena, &tests, test);
    }
    return tests;
}

/** Every test waits only for earlier ones, so there is no cycle. One in `rarity` has each trait. */
static inline test_list random_tests(struct arena *arena, uint64_t *seed, size_t count,
                                     size_t rarity) {
    static const char *const names[] = {"a", "b", "c"};
    test_list tests = plain_tests(arena, count);
    for (size_t i = 0; i < count; i++) {
        struct test *test = tests.items[i];
        if (i && !random_below(seed, rarity)) {
            LIST_PUSH(arena, &test->after, tests.items[random_below(seed, i)]);
        }
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            /* Each fixture's setups come before its users, and those before its clean-ups. */
            string_list *role = 10 * i < (j + 1) * count   ? &test->fixtures.sets_up
                                : 10 * i < (j + 6) * count ? &test->fixtures.required
                                                           : &test->fixtures.cleans_up;
            if (!random_below(seed, rarity)) {
                LIST_PUSH(arena, role, names[j]);
            }
            if (!random_below(seed, rarity)) {
                LIST_PUSH(arena, &test->needs.locks, names[random_below(seed, COUNT_OF(names))]);
            }
            if (!random_below(seed, 2 * rarity)) {
                struct resource_request request = {
                    .type = names[j % 2], .slots = 1 + random_below(seed, 3), .group = 0};
                LIST_PUSH(arena, &test->needs.resources, request);
            }
        }
        test->needs.slots = random_below(seed, rarity) ? 1 : 1 + random_below(seed, 8);
        test->needs.exclusive = !random_below(seed, 4 * rarity);
        test->skip_reason = random_below(seed, 4 * rarity) ? NULL : "disabled";
    }
    return tests;
}

static inline bool share_a_name(string_list left, string_list right) {
    for (size_t i = 0; i < left.count; i++) {
        if (strings_contain(right, left.items[i])) {
            return true;
        }
    }
    return false;
}

static inline bool needs_setup(const struct test *user, const struct test *setup) {
    return !user->skip_reason && share_a_name(user->fixtures.required, setup->fixtures.sets_up);
}

static inline bool cleans_up_after(const struct test *cleanup, const struct test *other) {
    return share_a_name(cleanup->fixtures.cleans_up, other->fixtures.sets_up) ||
           (!other->skip_reason &&
            share_a_name(cleanup->fixtures.cleans_up, other->fixtures.required));
}

/** The rule, stated without the graph. */
static inline bool waits_for(const struct test *later, const struct test *earlier) {
    return (later->after.count && later->after.items[0] == earlier) ||
           needs_setup(later, earlier) || cleans_up_after(later, earlier);
}
