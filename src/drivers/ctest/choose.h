/* From ctest's command line to the tests that it means, for the test step. */
#pragma once

#include "drivers/ctest/invocation.h"
#include "drivers/run/test_set.h"
#include "report/ctest/plan.h"

/** Reads the tree into `set`, and fills in the tests and numbers of `plan`, whose other members are
 *  set. A folder that is no tree has no tests. Tests that are only listed may get no graph. */
bool ctest_choose(struct ctest_invocation *invocation, const struct request *request,
                  struct test_set *set, struct ctest_plan *plan, struct error *err);
