/* The folder that is private to one attempt, and the steps that name it as STEP_SCRATCH.
 * attempt.c makes and removes it. */
#pragma once

#include "base/error.h"
#include "process/job.h"

/** Creates an empty folder in the job's output folder. Returns its absolute path, or NULL. */
const char *scratch_create(struct arena *arena, const struct job *job, struct error *err);

/** A copy of `job` that has `folder` wherever its steps and attachments have STEP_SCRATCH. */
struct job scratch_expand(struct arena *arena, const struct job *job, const char *folder);

/** Removes it, also where the test has left folders that it may not write to. */
bool scratch_remove(const char *folder, struct error *err);
