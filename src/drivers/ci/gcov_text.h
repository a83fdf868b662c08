/* Reads the text that `gcov` and `llvm-cov gcov` print with `--stdout -b -c -m`, for gcov.c. It is
 * pure. */
#pragma once

#include "base/slice.h"
#include "model/coverage.h"

struct gcov_reader {
    struct coverage *coverage;
    /** The path to count a source under, or NULL to leave it out. */
    const char *(*choose)(void *context, const char *source);
    void *context;
};

void gcov_text_read(const struct gcov_reader *reader, struct slice text);

/** Once a file has all its counts and its source: takes out the lines that gcovr does not count,
 * with their branches and functions. */
void gcov_text_exclude(struct coverage_file *file);
