/* Testing/Temporary/CTestCheckpoint.txt: the numbers of the tests that are done, by which -F goes
 * on with a run that was cut short. tare writes only those that did not fail, so the others run
 * again. */
#pragma once

#include "model/event.h"
#include "report/ctest/plan.h"

#include <stdio.h>

struct checkpoint {
    const struct ctest_plan *plan;
    const char *path;
    FILE *file;
};

/** Sets `done`, which is by index in `all`, for the tests that the file names. */
void checkpoint_read(const struct ctest_plan *plan, test_list all, bool *done);

/** Starts the file, or with -F adds to it. A run that is not interrupted removes it. */
struct listener checkpoint_listen(struct checkpoint *checkpoint, struct arena *arena,
                                  const struct ctest_plan *plan);

/** A zeroed one can be closed. */
void checkpoint_close(struct checkpoint *checkpoint);
