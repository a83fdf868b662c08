/* The commits between GOOD and BAD, read from git for the search of `tare bisect`. */
#pragma once

#include "drivers/bench/checkout.h"
#include "drivers/bisect/search.h"

struct commit_range {
    const char *good; /**< Whole ids, as all here. */
    const char *bad;
    struct search search;
    /* By the search's commits. */
    string_list ids;
    /** The first parent that is or descends from GOOD, or else the first; NULL for a root. */
    string_list parents;
};

/** With `bad` NULL, `good` is a range: A..B or A...B. Fails unless GOOD is an ancestor of BAD. */
bool range_read(struct commit_range *range, struct checkout *checkout, const char *good,
                const char *bad, struct error *err);
