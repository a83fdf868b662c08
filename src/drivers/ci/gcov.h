/* The builder's coverage stage. */
#pragma once

#include "drivers/ci/pipeline.h"

/** Fails if one of the project's patterns of files to leave out is bad. */
bool gcov_check_patterns(const struct project *project, struct error *err);

/** The gcov that goes with the build's compiler, with its options; the files follow. */
string_list gcov_command(struct arena *arena, const struct project *project);

/** Removes the counts that earlier runs of the build's programs left. */
bool gcov_reset(struct pipeline *pipeline, struct error *err);

/** Counts, and writes the result to the run and, in lcov's format, to `lcov_path`. `since`
 * is the baseline's commit, or NULL. */
void gcov_collect(struct pipeline *pipeline, struct stage *stage, const char *lcov_path,
                  const char *since);
