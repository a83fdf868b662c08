/* ctest's test step: lists the tests, or runs them and stores the run. */
#pragma once

#include "drivers/ctest/invocation.h"

/** Returns whether all went well. If not, it has said why. */
bool ctest_test_step(struct ctest_invocation *invocation, bool is_memcheck);
