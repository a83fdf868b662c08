/* Collects the tests that a CTest tree declares. suite.c feeds it the calls of the tree's
 * scripts. */
#pragma once

#include "model/catalog.h"
#include "suites/ctest/script.h"

/** A test while its properties are still being set. */
struct ctest_test {
    struct test test;
    struct step step;
    const char *folder; /**< Where it was declared. */
    string_list depends;
    string_list modifications;
    struct ctest_test *namesake;           /**< The one before it with the same name. */
    unsigned namesakes;                    /**< How many there are before it. */
    struct ctest_declaration *declaration; /**< NULL unless the tree keeps them. */
    bool is_ignored;
};

typedef LIST(struct ctest_test *) ctest_list;

/** A property that is not honoured, until its test's place is known. */
struct ctest_unheeded {
    const char *name;
    const char *reason; /**< NULL for the table's. */
    const struct ctest_test *test;
    const char *place; /**< Of the call that set it. */
};

/** Start with the first three members set. */
struct ctest_tree {
    struct arena *arena;
    const struct suite *suite;
    bool keeps_declarations;
    const struct ctest_call *call; /**< The one that is being carried out. */
    ctest_list tests;
    struct table by_name;   /**< The last test of each name. */
    struct table by_folder; /**< Lists of tests. */
    struct table strings;   /**< Those that many tests repeat. */
    struct table patterns;  /**< Why each is bad, or "". */
    struct table warned;
    /* Only the first of each of these troubles is named. */
    bool warned_of_namesakes;
    bool has_strays; /**< Properties of a test that is not there. */
    bool has_odd_pairs;
    size_t copied; /**< What all calls have cost by setting a value on more than one test. */
    string_list warnings;
    LIST(struct ctest_unheeded) unheeded;
    ignored_list ignored;
};

/** For ctest_script's `on_call`, with the tree as its context. */
bool ctest_tree_call(void *context, const struct ctest_call *call, struct error *err);

/** For ctest_script's `on_restart`. */
void ctest_tree_restart(void *context);

/** Skips the tests with these names, unless they are skipped already. */
void ctest_tree_skip(struct ctest_tree *tree, string_list names, const char *reason);

/** The place of the call that is being carried out. */
const char *ctest_tree_place(const struct ctest_tree *tree);

/** Adds the tests, but for the `ignored` names, to the catalog. */
bool ctest_tree_finish(struct ctest_tree *tree, struct catalog *catalog, string_list ignored,
                       const char *configuration, struct error *err);

/** The tests stay, in the arena. */
void ctest_tree_destroy(struct ctest_tree *tree);

/** A copy of `string` in the arena, shared with any equal one. */
const char *ctest_tree_intern(struct ctest_tree *tree, const char *string);

/** Sets one property. A bad value makes the test an error; an unknown name is ignored, and named.
 */
void ctest_property_set(struct ctest_tree *tree, struct ctest_test *test, const char *name,
                        const char *value);

/** Folds ENVIRONMENT_MODIFICATION into `environment`, which lies over `beneath`. Returns why it
 *  cannot, or NULL. */
const char *ctest_environment_resolve(struct arena *arena, string_list beneath,
                                      string_list modifications, string_list *environment);
