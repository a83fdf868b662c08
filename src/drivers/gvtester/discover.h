/* Finds the tests that a request of gvtester.c means, with the header suite's reader. */
#pragma once

#include "drivers/gvtester/logger.h"
#include "model/catalog.h"
#include "model/request.h"
#include "store/kernel.h"

/** Fills `tests`, and `kernels` with one that has not been run for each of them. All live in the
 *  catalog's arena. Says what it finds, and returns gvtester's exit code if it cannot go on. */
enum gv_exit gv_discover(struct gv_logger *logger, const struct request *request,
                         struct catalog *catalog, test_list *tests, kernel_list *kernels);
