/* Writes the coverage stage's counts as one of lcov's trace files, which Codecov, Coveralls and
 * genhtml read. */
#pragma once

#include "base/error.h"
#include "model/coverage.h"

/** `source` is the folder that the files' paths start from. */
bool lcov_write(const struct coverage *coverage, const char *source, const char *path,
                struct error *err);

/** Empties the file if lcov_write() made it, so that a job that always uploads it sends no old
 * lines. */
void lcov_forget(const char *path);
