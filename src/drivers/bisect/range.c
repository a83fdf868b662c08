#include "drivers/bisect/range.h"

#include "base/table.h"
#include "base/text.h"

/** `ids` has the commit and then its parents. `places` has the earlier commits, by id. */
static void add_commit(struct commit_range *range, struct arena *arena, struct table *places,
                       struct search_commit *commits, string_list ids) {
    struct search_commit *commit = &commits[range->ids.count];
    const char *descendant = NULL;
    for (size_t i = 1; i < ids.count; i++) {
        const struct search_commit *parent = table_get(places, ids.items[i]);
        if (parent) {
            LIST_PUSH(arena, &commit->parents, (size_t)(parent - commits));
        }
        if (!descendant &&
            (parent ? !parent->is_deferred : string_equal(ids.items[i], range->good))) {
            descendant = ids.items[i];
        }
    }
    /* It lacks some of GOOD, so it may be slower than GOOD by no fault of its own. */
    commit->is_deferred = !descendant;
    table_put(places, ids.items[0], commit);
    LIST_PUSH(arena, &range->ids, ids.items[0]);
    LIST_PUSH(arena, &range->parents,
              descendant      ? descendant
              : ids.count > 1 ? ids.items[1]
                              : NULL);
}

static bool list_commits(struct commit_range *range, struct checkout *checkout, struct error *err) {
    struct arena *arena = checkout->arena;
    const char *listing = checkout_ask(checkout,
                                       STRINGS("rev-list", "--topo-order", "--reverse", "--parents",
                                               range->bad, "--not", range->good, "--"),
                                       err);
    if (!listing) {
        return false;
    }
    string_list lines = strings_split(arena, listing, "\n");
    struct search_commit *commits = ARENA_NEW(arena, struct search_commit, lines.count);
    struct table places = {0};
    for (size_t i = 0; i < lines.count; i++) {
        add_commit(range, arena, &places, commits, strings_split(arena, lines.items[i], " "));
    }
    table_destroy(&places);
    range->search = search_begin(commits, lines.count);
    return true;
}

bool range_read(struct commit_range *range, struct checkout *checkout, const char *good,
                const char *bad, struct error *err) {
    if (!bad) {
        bool from_base = strstr(good, "...");
        bad = text_after(good, from_base ? "..." : "..");
        good = from_base ? good : arena_copy(checkout->arena, good, (size_t)(bad - good) - 2);
    }
    good = good[0] ? good : "HEAD";
    bad = bad[0] ? bad : "HEAD";
    *range = (struct commit_range){.good = checkout_resolve(checkout, good, err)};
    if (!range->good) {
        return FAIL_AT(err, "GOOD");
    }
    if (!(range->bad = checkout_resolve(checkout, bad, err))) {
        return FAIL_AT(err, "BAD");
    }
    if (strcmp(range->good, range->bad) == 0) {
        return FAIL(err,
                    "GOOD (%s) and BAD (%s) are the same commit, so there is nothing to search",
                    good, bad);
    }
    if (!checkout_ask(checkout, STRINGS("merge-base", "--is-ancestor", range->good, range->bad),
                      ERROR_IGNORED)) {
        return FAIL(err,
                    "GOOD (%s) is not an ancestor of BAD (%s); give the older one first, or "
                    "GOOD...BAD to start where they part",
                    good, bad);
    }
    return list_commits(range, checkout, err);
}
