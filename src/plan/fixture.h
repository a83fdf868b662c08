/* Which tests set up, use and clean up each fixture. The selection and the graph call it. */
#pragma once

#include "base/table.h"
#include "model/test.h"

/** The lists hold positions in the list of tests that the index was made from. */
struct fixture {
    const char *name;
    index_list setups;
    index_list users;
    index_list cleanups;
    bool marked; /**< For the caller's own use. */
};

struct fixture_index {
    struct arena arena;
    struct table by_key;
    LIST(struct fixture *) all;
};

void fixture_index_init(struct fixture_index *index, test_list tests);

/** The fixture that `test` calls `name`. It is made if no indexed test has named it. */
struct fixture *fixture_index_get(struct fixture_index *index, const struct test *test,
                                  const char *name);

void fixture_index_destroy(struct fixture_index *index);

/** Also chooses the setups and clean-ups of each fixture that a chosen test has any part in, and
 * the tests that it depends on. */
void fixture_choose_whole(test_list tests, bool *chosen);
