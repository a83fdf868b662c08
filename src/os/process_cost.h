/* Reads from /proc what the living processes below this one cost, for the keeper's sampler. */
#pragma once

#include "os/footprint.h"

/** Their counters, with parents before their children and siblings together. */
cost_list process_cost_list(struct arena *arena);

/** The resident bytes of a process, of which each shared page counts by its share; 0 if that cannot
 *  be read. The kernel walks all its pages for this. */
uint64_t process_cost_share(pid_t pid);
