/* Line counts in a run's folder, with the text of the sources, which may be gone when the run is
 * submitted. `tare ci` writes them; CDash, merging and the HTML report read them. docs/store.md has
 * the format. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "model/coverage.h"

/** Appends the members of the file's line. */
void coverage_record(struct buffer *out, const struct coverage_file *file);

bool coverage_write(const struct coverage *coverage, const char *path, struct error *err);

/** Adds the counts in the file to `coverage`. */
bool coverage_read(struct coverage *coverage, const char *path, struct error *err);
