/* Which lines are new. */
#include "base/line_diff.h"
#include "unit.h"

enum {
    LONGEST = 12
};

static string_list random_lines(struct arena *arena, uint64_t *seed) {
    static const char *const words[] = {"a", "b", "c"};
    string_list lines = {0};
    for (unsigned left = random_below(seed, LONGEST); left > 0; left--) {
        LIST_PUSH(arena, &lines, words[random_below(seed, 3)]);
    }
    return lines;
}

static size_t common_length(string_list old, string_list new) {
    size_t best[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t x = 0; x < old.count; x++) {
        for (size_t y = 0; y < new.count; y++) {
            size_t without = best[x][y + 1] > best[x + 1][y] ? best[x][y + 1] : best[x + 1][y];
            best[x + 1][y + 1] =
                string_equal(old.items[x], new.items[y]) ? best[x][y] + 1 : without;
        }
    }
    return best[old.count][new.count];
}

UNIT(what_is_not_new_is_a_longest_common_subsequence) {
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        string_list old = random_lines(arena, &seed);
        string_list new = random_lines(arena, &seed);
        index_list added = line_diff(arena, old, new);
        string_list kept = {0};
        for (size_t i = 0; i < new.count; i++) {
            size_t next = i - kept.count;
            if (next == added.count || added.items[next] != i) {
                LIST_PUSH(arena, &kept, new.items[i]);
            }
        }
        assert_int_equal(kept.count, common_length(old, new));
        assert_int_equal(kept.count, common_length(old, kept));
    }
}

UNIT(indenting_is_no_change_and_a_rewrite_is_still_answered) {
    string_list new = {0};
    for (int i = 0; i < 3000; i++) {
        strings_format(arena, &new, "  %d", i);
    }
    assert_int_equal(line_diff(arena, STRINGS("\t7 ", "gone"), new).count, 2999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_new_is_a_longest_common_subsequence),
        cmocka_unit_test(indenting_is_no_change_and_a_rewrite_is_still_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
