/* The search of `tare bisect`, on seeded histories. */
#include "drivers/bisect/search.h"
#include "unit.h"

enum {
    COMMITS = 64
};

struct history {
    struct search_commit commits[COMMITS];
    bool is_bad[COMMITS];
    bool is_broken[COMMITS];
    size_t culprit;
};

/** Every commit leads to the last. */
static struct history *make_history(struct arena *arena, uint64_t *state, bool merges,
                                    size_t broken) {
    struct history *history = ARENA_NEW(arena, struct history, 1);
    history->culprit = random_below(state, COMMITS);
    for (size_t i = 0; i < COMMITS; i++) {
        struct search_commit *commit = &history->commits[i];
        commit->is_deferred = merges && !random_below(state, 4);
        history->is_bad[i] |= i == history->culprit;
        for (size_t children = merges ? 1 + random_below(state, 2) : 1; children && i + 1 < COMMITS;
             children--) {
            size_t child = i + 1 + (merges ? random_below(state, COMMITS - 1 - i) % 6 : 0);
            LIST_PUSH(arena, &history->commits[child].parents, i);
            history->is_bad[child] |= history->is_bad[i];
        }
    }
    while (broken--) {
        history->is_broken[random_below(state, COMMITS - 1)] = true;
    }
    return history;
}

/** Checks the answer, and returns how many commits were tried. */
static size_t search_through(struct arena *arena, struct history *history) {
    struct search search = search_begin(history->commits, COMMITS);
    size_t tried = 0;
    for (size_t next; (next = search_next(&search)) != SEARCH_NONE; tried++) {
        assert_int_equal(history->commits[next].mark, SEARCH_UNTRIED);
        search_mark(&search, next,
                    history->is_broken[next] ? SEARCH_SKIPPED
                    : history->is_bad[next]  ? SEARCH_BAD
                                             : SEARCH_GOOD);
    }
    index_list suspects = search_suspects(&search, arena);
    bool has_culprit = false;
    for (size_t i = 0; i < suspects.count; i++) {
        has_culprit |= suspects.items[i] == history->culprit;
        assert_true(i + 1 == suspects.count || history->is_broken[suspects.items[i]]);
    }
    assert_true(has_culprit);
    return tried;
}

UNIT(each_broken_commit_costs_one_try_at_most) {
    uint64_t state = 1;
    for (size_t i = 0; i < 4000; i++) {
        struct history *history = make_history(arena, &state, false, 0);
        for (size_t broken = 0; broken < i % 4; broken++) {
            history->is_broken[i % 8 < 4 ? 30 + broken : random_below(&state, COMMITS - 1)] = true;
        }
        assert_in_range(search_through(arena, history), 1, 6 + i % 4);
    }
}

UNIT(only_broken_commits_share_the_blame_among_merges) {
    uint64_t state = 2;
    for (size_t i = 0; i < 2000; i++) {
        search_through(arena, make_history(arena, &state, true, i % 20));
    }
}

UNIT(a_long_broken_stretch_is_left) {
    uint64_t state = 3;
    struct history *history = make_history(arena, &state, false, 0);
    history->culprit = 5;
    for (size_t i = 0; i < COMMITS; i++) {
        history->is_bad[i] = i >= history->culprit;
        history->is_broken[i] = i >= 20 && i < 44;
    }
    assert_in_range(search_through(arena, history), 1, 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_broken_commit_costs_one_try_at_most),
        cmocka_unit_test(only_broken_commits_share_the_blame_among_merges),
        cmocka_unit_test(a_long_broken_stretch_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
