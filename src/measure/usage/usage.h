/* What the kernel says that finished processes cost. Keepers and the rank wrapper call it. */
#pragma once

#include "model/result.h"

#include <sys/resource.h>

/** Adds a reaped process, with the children that it reaped. CPU time adds up; peak memory is that
 *  of the largest single process. */
void usage_add(struct usage *usage, const struct rusage *reaped);
