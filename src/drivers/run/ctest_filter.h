/* The filters that only ctest has, which a test preset can also give to `tare ci`. For test_set.c
 * and drivers/ctest/. */
#pragma once

#include "model/request.h"
#include "plan/select.h"

bool ctest_filter_is_set(const struct ctest_filter *filter);

/** Sets `numbers` to the text of -I, or to the first line of the file in `folder` that it names. */
bool ctest_filter_read_numbers(struct arena *arena, const char *folder,
                               const struct ctest_filter *filter, const char **numbers,
                               struct error *err);

/** Sets `unwanted` for each test that --tags or `named` leaves out. */
bool ctest_filter_mark_unwanted(const struct filter *filter, struct catalog *catalog,
                                const struct named_tests *named, bool *unwanted, struct error *err);

/** select_tests(), for a request that has such filters. */
bool ctest_filter_select(const struct request *request, struct catalog *catalog,
                         const struct named_tests *named, test_list *selected, struct error *err);
