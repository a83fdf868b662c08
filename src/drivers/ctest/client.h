/* What a command line asks of ctest as a client of CDash: its steps, its model and its tag. For
 * dashboard.c. */
#pragma once

#include "drivers/ctest/invocation.h"

/** As bits, in the order in which they are taken. */
enum ctest_step {
    CTEST_STEP_START = 1 << 0,
    CTEST_STEP_UPDATE = 1 << 1,
    CTEST_STEP_CONFIGURE = 1 << 2,
    CTEST_STEP_BUILD = 1 << 3,
    CTEST_STEP_TEST = 1 << 4,
    CTEST_STEP_COVERAGE = 1 << 5,
    CTEST_STEP_MEMCHECK = 1 << 6,
    CTEST_STEP_NOTES = 1 << 7,
    CTEST_STEP_SUBMIT = 1 << 8,
    CTEST_STEPS_ALL = (1 << 9) - 1,
    CTEST_STEPS_OWN = CTEST_STEP_TEST | CTEST_STEP_MEMCHECK,
    CTEST_STEPS_REAL = CTEST_STEPS_ALL - CTEST_STEPS_OWN,
};

struct client {
    unsigned steps;
    const char *model;
    const char *group;  /**< NULL if none is given. */
    const char *source; /**< Of --source-dir, absolute; or NULL. */
    uint64_t index;     /**< Of --submit-index. */
    bool is_for_tomorrow;
    /* For the real ctest. */
    string_list for_all;
    string_list for_last; /**< These ask for the notes or the submission. */
};

bool client_read(struct arena *arena, const struct ctest_client *typed, struct client *client,
                 struct error *err);

/** As -T has them. */
string_list client_name_steps(struct arena *arena, unsigned steps);

/** Gives the invocation the tag in Testing/TAG and its group, and writes that file if it has none.
 */
bool client_find_tag(struct ctest_invocation *invocation, const struct client *client,
                     struct error *err);
