/* What gvtester.c and its listener say of lists of results. Scripts search for these lines, so
 * they are the original's. */
#pragma once

#include "drivers/gvtester/logger.h"
#include "store/kernel.h"

/** gvtester's name for a code, or else the signal's, or else the number. */
const char *gv_code_name(struct arena *arena, int code);

/** A kernel, as Python's str() gives it. */
const char *gv_describe(struct arena *arena, const struct kernel *kernel);

void gv_summarise(struct gv_logger *logger, kernel_list kernels);

/** For --read-pickle. */
void gv_dump(struct gv_logger *logger, kernel_list kernels, const char *prefix);

struct gv_results {
    const char *name;
    kernel_list kernels;
};

struct gv_comparison {
    bool is_worse; /**< By gvtester's rule: a test that passed has changed, or one is missing. */
    size_t new_failures; /**< Tests that fail, and that the old list lacks or did not run. */
};

struct gv_comparison gv_compare(struct gv_logger *logger, struct gv_results old_results,
                                struct gv_results new_results, const char *prefix);
