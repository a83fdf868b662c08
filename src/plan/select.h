/* Chooses the tests of a run from the catalog, for drivers/run/. */
#pragma once

#include "model/catalog.h"
#include "model/filter.h"

/** The tests that are named one by one, as the caller has read them. */
struct named_tests {
    listed_tests only;    /**< In the filter's `only_files`. */
    listed_tests ignored; /**< In its `ignore_files`. */
    const bool *failed;   /**< If not NULL, by index in the catalog: only these are selected. */
};

/** Fills `selected`, in the catalog's order and arena, with the tests that pass the filter and the
 *  fixtures and tests that they need. Fails, naming the filter, if no test is left. */
bool select_tests(struct catalog *catalog, const struct filter *filter,
                  const struct named_tests *named, test_list *selected, struct error *err);

/** Fails if all the selected tests are disabled, and the filter or a suite counts that as none. */
bool select_check_enabled(const struct catalog *catalog, const struct filter *filter,
                          test_list selected, struct error *err);

/** The one of the patterns of -R or -E that counts. It warns if there are more. */
string_list select_last_pattern(struct catalog *catalog, const char *flag, string_list patterns);

/** Those of `ids` that -R and -E let through. The filter must have been found good. */
string_list select_ids(struct arena *arena, const struct filter *filter, string_list ids);
