/* ctest's test step: lists the tests, or runs them and stores the run. */
#pragma once

#include "drivers/ctest/front.h"

/** Returns whether all went well. If not, it has said why. */
bool ctest_test_step(struct ctest_front *front, bool is_memcheck);
