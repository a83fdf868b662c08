/* The texts that `tare ci` keeps with a run for its source view, since a checkout moves on. */
#pragma once

#include "drivers/ci/pipeline.h"
#include "model/coverage.h"

/** Attaches the project's own files that the stage's diagnostics name. */
void kept_sources_attach(struct pipeline *pipeline, struct stage *stage);

/** Marks the lines that git says have changed since `commit`. If it cannot say, nothing is marked.
 */
void kept_sources_mark_changes(struct pipeline *pipeline, const char *commit,
                               struct coverage *coverage);
