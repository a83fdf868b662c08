/* What a project can find out about the machine and the checkout. Results live in the arena. For
 * the probes and the build name. */
#pragma once

#include "process/pool/pool.h"

/** The branch that a CI service names, as "pr12-NAME" for a pull request; else that of the checkout
 *  at `folder`, or its commit; else NULL. */
const char *machine_branch(struct pool *pool, struct arena *arena, const char *folder);

/** The number of the pull request that a CI service says is being built; or NULL. */
const char *machine_pull_request(struct arena *arena);
