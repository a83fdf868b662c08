/* Finds out whether OLD and NEW ask the same of a test. One that gives its program less to do is
 * not faster. bench.c calls it for each pair of tests. */
#pragma once

#include "model/catalog.h"
#include "model/comparison.h"

/** A sentence about the first command, input or variable that differs; or NULL. Where each side
 *  keeps its files is no difference, and nor is the program if `programs_differ`. */
const char *difference_describe(struct arena *arena, const struct test *const tests[SIDES],
                                bool programs_differ);
