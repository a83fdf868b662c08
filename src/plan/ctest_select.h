/* Numbers and chooses a tree's tests by ctest's rules, for drivers/. They differ from those
 * of select.h: a choice of no test is no error, and only exact names count. */
#pragma once

#include "model/catalog.h"
#include "model/ctest_options.h"
#include "model/filter.h"

struct ctest_choice {
    const struct filter *filter; /**< Of this, -R, -E, -L, -LE and `alone` count. */
    const struct ctest_filter *own;
    const char *numbers;     /**< The text of -I, or NULL. */
    const string_list *only; /**< The names in the filter's two files, or NULL for no file. */
    const string_list *excluded;
    /* These three are by index in the catalog, or NULL. */
    const bool *absent;   /**< As if the tree did not have them. */
    const bool *failed;   /**< These are chosen, in place of what the filters say. */
    const bool *unwanted; /**< These run only as fixtures of others. */
};

/** Sets `numbers`, by index in the catalog: from 1, and 0 for a test that ctest does not count.
 *  That is one that is absent, or that -E matches when there is no -R. */
bool ctest_select_number(struct catalog *catalog, const struct ctest_choice *choice,
                         size_t **numbers, struct error *err);

/** Fills `selected`, in the catalog's order and arena, fixtures included. */
bool ctest_select_tests(struct catalog *catalog, const struct ctest_choice *choice,
                        const size_t *numbers, test_list *selected, struct error *err);
