/* Chooses which commit `tare bisect` tries next, in a history with merges. It is pure. */
#pragma once

#include "base/list.h"

#include <stdint.h>

#define SEARCH_NONE SIZE_MAX

enum search_mark {
    SEARCH_UNTRIED,
    SEARCH_GOOD,
    SEARCH_BAD,
    SEARCH_SKIPPED,
};

struct search_commit {
    index_list parents; /**< Those among the commits; each comes before this one. */
    /** It is tried only when no other is left, as one that does not descend from GOOD should be. */
    bool is_deferred;
    enum search_mark mark;
};

/** The commits that BAD has and GOOD lacks. */
struct search {
    struct search_commit *commits;
    size_t count;
    size_t bad; /**< The earliest that is known to be bad. */
    size_t skips_in_a_row;
};

/** There is at least one commit, and the last is BAD. */
struct search search_begin(struct search_commit *commits, size_t count);

/** The commit that best halves the suspects, or SEARCH_NONE if none is left to try. */
size_t search_next(const struct search *search);

/** For the commit that search_next() gave. */
void search_mark(struct search *search, size_t commit, enum search_mark mark);

/** The commits that may be the first bad one, the oldest first. The last is `bad`. */
index_list search_suspects(const struct search *search, struct arena *arena);
