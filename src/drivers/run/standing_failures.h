/* The tests of a tree whose latest result is a failure, whichever run and store that is in. cli/
 * asks, for --rerun-failed. */
#pragma once

#include "drivers/driver.h"

struct standing_failures {
    struct run newest;     /**< Of the tree, or if the request names none, of its command. */
    LIST(struct run) runs; /**< Those that the failures are in, the newest first. */
    string_list ids;
    string_list listed; /**< Those of them that were tests by being in a list. */
};

/** Fails if there is no run of the tree. All that it finds lives in the driver's arena. */
bool standing_failures_find(struct driver *driver, const struct request *request,
                            struct standing_failures *found, struct error *err);

/** Sees to it that the new `run` is found from other folders too. */
void standing_failures_note(struct driver *driver, const struct request *request,
                            const struct run *run);
