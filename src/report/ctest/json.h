/* The listing of --show-only=json-v1, which editors read. The tests need their declarations. */
#pragma once

#include "base/buffer.h"
#include "report/ctest/plan.h"

/** `all` is every test of the tree, selected or not. `configuration` may be NULL. */
void ctest_json_write(const struct ctest_plan *plan, test_list all, const char *configuration,
                      struct buffer *out);
