/* Myers' algorithm. A path through the two texts lies on the diagonal k = x - y once it has passed
 * x old and y new lines. */
#include "base/line_diff.h"

#include "base/table.h"
#include "base/text.h"

enum {
    MOST_EDITS = 2000
};

struct diff {
    struct arena arena;
    string_list old;
    string_list new;
    /** After d edits, how many old lines the best path has passed, for k = -d, 2 - d, ... d. */
    long *furthest[MOST_EDITS + 1];
    bool *is_added;
};

static string_list trimmed(struct arena *arena, string_list lines) {
    string_list list = {0};
    for (size_t i = 0; i < lines.count; i++) {
        struct slice line = text_trim(slice_of(lines.items[i]));
        LIST_PUSH(arena, &list, arena_copy(arena, line.data, line.length));
    }
    return list;
}

/** Whether the best path to the i-th diagonal after so many edits ends by adding a line. */
static bool adds(const struct diff *diff, long edits, long i) {
    const long *before = diff->furthest[edits - 1];
    return i == 0 || (i < edits && before[i - 1] < before[i]);
}

static void trace_back(struct diff *diff, long edits, long i) {
    for (; edits > 0; edits--) {
        if (adds(diff, edits, i)) {
            diff->is_added[diff->furthest[edits - 1][i] - (2 * i - edits + 1)] = true;
        } else {
            i--;
        }
    }
}

static bool mark_shortest(struct diff *diff) {
    long olds = (long)diff->old.count;
    long news = (long)diff->new.count;
    for (long edits = 0; edits <= MOST_EDITS; edits++) {
        diff->furthest[edits] = ARENA_NEW(&diff->arena, long, (size_t)edits + 1);
        for (long i = 0; i <= edits; i++) {
            long x = !edits                 ? 0
                     : adds(diff, edits, i) ? diff->furthest[edits - 1][i]
                                            : diff->furthest[edits - 1][i - 1] + 1;
            long y = x - (2 * i - edits);
            for (; x < olds && y < news && strcmp(diff->old.items[x], diff->new.items[y]) == 0;
                 y++) {
                x++;
            }
            diff->furthest[edits][i] = x;
            if (x >= olds && y >= news) {
                trace_back(diff, edits, i);
                return true;
            }
        }
    }
    return false;
}

static void mark_unknown(struct diff *diff) {
    struct table known = {0};
    for (size_t i = 0; i < diff->old.count; i++) {
        table_put(&known, diff->old.items[i], diff);
    }
    for (size_t i = 0; i < diff->new.count; i++) {
        diff->is_added[i] = !table_get(&known, diff->new.items[i]);
    }
    table_destroy(&known);
}

index_list line_diff(struct arena *arena, string_list old, string_list new) {
    struct diff diff = {0};
    diff.old = trimmed(&diff.arena, old);
    diff.new = trimmed(&diff.arena, new);
    diff.is_added = ARENA_NEW(&diff.arena, bool, new.count + 1);
    if (!mark_shortest(&diff)) {
        mark_unknown(&diff);
    }
    index_list added = {0};
    for (size_t i = 0; i < new.count; i++) {
        if (diff.is_added[i]) {
            LIST_PUSH(arena, &added, i);
        }
    }
    arena_destroy(&diff.arena);
    return added;
}
