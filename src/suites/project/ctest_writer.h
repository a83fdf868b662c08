/* A test as the CMake code that ctest reads. generate.c calls it for `tare ci --generate`. */
#pragma once

#include "base/buffer.h"
#include "model/test.h"

/** Whether ctest would come to the same verdict by itself. */
bool ctest_can_express(const struct test *test);

/** Appends the test, which CTest must be able to express. `beneath` is its suite's environment. */
void ctest_write_test(struct buffer *code, const struct test *test, string_list beneath);

/** Appends what makes the tests that it depends on its fixtures. */
void ctest_write_dependencies(struct buffer *code, const struct test *test);
