/* From a request to the tests that it means: reads its suites, and selects among them. For every
 * driver that runs or lists tests. */
#pragma once

#include "drivers/driver.h"
#include "plan/graph.h"
#include "plan/select.h"
#include "suites/project/project.h"

/** Start with it zeroed. */
struct test_set {
    bool is_only_listed;
    /** If the caller has loaded one, its tests are read instead of those that the operands name.
     *  If not, this becomes the first project among these. */
    const struct project *project;
    /** If set, the operand is read as ctest reads it, and this takes the place of select_tests().
     */
    bool (*select)(void *context, struct catalog *catalog, const struct named_tests *named,
                   test_list *tests, struct error *err);
    void *select_context;
    bool keeps_declarations; /**< As in `struct reader_options`. */
    struct catalog catalog;
    struct graph graph;   /**< Of the tests that are to run now. */
    const char *shard_of; /**< A digest of the selection that they are a shard of, or NULL. */
    size_t *places;       /**< If a run is resumed, by position: where each test is in it. */
    /* What is not understood of the launchers in the tests' commands. */
    ignored_list unwrapped;
    ignored_list uncounted;
};

/** With `resumed`, the tests are those that this run has left, and else those of the filter. */
bool test_set_choose(struct test_set *set, struct driver *driver, const struct request *request,
                     const struct recording *resumed, struct error *err);

/** Makes `tests` the ones that are to run. */
bool test_set_replace(struct test_set *set, test_list tests, struct error *err);

/** For a failure that is no error: if `project` was only asked for its help, gives that to the
 *  driver and returns true. */
bool test_set_give_help(struct driver *driver, const struct project *project);

void test_set_destroy(struct test_set *set);

struct reader_options test_set_reader(const struct driver *driver, const struct request *request);

struct operand {
    const char *prefix; /**< The NAME of NAME=PATH, or NULL. */
    const char *path;
};

typedef LIST(struct operand) operand_list;

/** The suites that the request names, or else the current folder. */
operand_list test_set_operands(struct arena *arena, const struct request *request);

/** The same, each in one spelling whatever the current folder, with its configuration. */
string_list test_set_suites(struct arena *arena, const struct request *request);
