/* Asks git for the state of the code that a run tests, to describe a run or to resume one. */
#pragma once

#include "model/event.h"
#include "process/pool/pool.h"

/** Sets the run's commit, branch and dirty state from the git checkout that holds `folder`, or
 *  else from the one that holds the current folder. With neither, or no git, it sets nothing. */
void git_describe(struct pool *pool, struct arena *arena, const char *folder, struct run *run);
