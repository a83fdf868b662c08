#include "drivers/bisect/search.h"

#include <math.h>

enum {
    /* So many commits in a row that cannot be judged are likely to have more beside them. */
    SKIPS_BEFORE_LEAVING = 4
};

struct search search_begin(struct search_commit *commits, size_t count) {
    commits[count - 1].mark = SEARCH_BAD;
    return (struct search){.commits = commits, .count = count, .bad = count - 1};
}

/** Adds their ancestors to a set of commits, none of which comes after `last`. */
static void add_ancestors(const struct search *search, bool *set, size_t last) {
    for (size_t i = last + 1; i-- > 0;) {
        index_list parents = search->commits[i].parents;
        for (size_t j = 0; set[i] && j < parents.count; j++) {
            set[parents.items[j]] = true;
        }
    }
}

index_list search_suspects(const struct search *search, struct arena *arena) {
    bool *cleared = ARENA_NEW(arena, bool, search->count);
    bool *leads_to_bad = ARENA_NEW(arena, bool, search->count);
    for (size_t i = 0; i < search->count; i++) {
        cleared[i] = search->commits[i].mark == SEARCH_GOOD;
    }
    leads_to_bad[search->bad] = true;
    add_ancestors(search, cleared, search->count - 1);
    add_ancestors(search, leads_to_bad, search->bad);
    index_list suspects = {0};
    for (size_t i = 0; i <= search->bad; i++) {
        if (leads_to_bad[i] && !cleared[i]) {
            LIST_PUSH(arena, &suspects, i);
        }
    }
    return suspects;
}

static size_t count_ancestors(const struct search *search, const bool *open, size_t commit,
                              bool *scratch) {
    size_t count = 0;
    for (size_t i = 0; i <= commit; i++) {
        scratch[i] = i == commit;
    }
    add_ancestors(search, scratch, commit);
    for (size_t i = 0; i <= commit; i++) {
        count += scratch[i] && open[i];
    }
    return count;
}

/** Of the `open` commits, the one that has nearest to `wanted` of them among its ancestors and
 *  itself. */
static size_t find_nearest(const struct search *search, struct arena *arena, index_list suspects,
                           const bool *open, double wanted) {
    size_t *weights = ARENA_NEW(arena, size_t, search->count);
    bool *scratch = ARENA_NEW(arena, bool, search->count);
    size_t best = SEARCH_NONE;
    for (size_t i = 0; i < suspects.count; i++) {
        size_t commit = suspects.items[i];
        index_list parents = search->commits[commit].parents;
        weights[commit] = parents.count > 1
                              ? count_ancestors(search, open, commit, scratch)
                              : open[commit] + (parents.count ? weights[parents.items[0]] : 0);
        if (open[commit] && (best == SEARCH_NONE || fabs((double)weights[commit] - wanted) <
                                                        fabs((double)weights[best] - wanted))) {
            best = commit;
        }
    }
    return best;
}

/* The multiples of the golden ratio spread evenly, however many are taken. */
static double share_to_split_at(const struct search *search) {
    size_t skips = search->skips_in_a_row;
    return skips < SKIPS_BEFORE_LEAVING ? 0.5 : fmod((double)skips * 0.6180339887 + 0.3, 1);
}

size_t search_next(const struct search *search) {
    struct arena arena = {0};
    index_list suspects = search_suspects(search, &arena);
    bool *open = ARENA_NEW(&arena, bool, search->count);
    size_t count = 0;
    for (int deferred = 0; deferred < 2 && !count; deferred++) {
        for (size_t i = 0; i < suspects.count; i++) {
            const struct search_commit *commit = &search->commits[suspects.items[i]];
            open[suspects.items[i]] =
                commit->mark == SEARCH_UNTRIED && commit->is_deferred == deferred;
            count += open[suspects.items[i]];
        }
    }
    /* The bad commit is one more answer, beside the open ones. */
    size_t next = find_nearest(search, &arena, suspects, open,
                               (double)(count + 1) * share_to_split_at(search));
    arena_destroy(&arena);
    return next;
}

void search_mark(struct search *search, size_t commit, enum search_mark mark) {
    search->commits[commit].mark = mark;
    search->bad = mark == SEARCH_BAD ? commit : search->bad;
    search->skips_in_a_row = mark == SEARCH_SKIPPED ? search->skips_in_a_row + 1 : 0;
}
