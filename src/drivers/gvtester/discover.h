/* Finds the tests that a gvtester command line means, with the header suite's reader. */
#pragma once

#include "drivers/gvtester/arguments.h"
#include "model/catalog.h"
#include "store/kernel.h"

/** Fills `tests`, and `kernels` with one that has not been run for each of them. All live in the
 *  catalog's arena. Says what it finds, and returns gvtester's exit code if it cannot go on. */
enum gv_exit gv_discover(struct gv_voice *voice, const struct gv_arguments *arguments,
                         struct catalog *catalog, test_list *tests, kernel_list *kernels);
