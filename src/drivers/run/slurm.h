/* --slurm: the nodes of an allocation, which execution.c takes in place of this machine. */
#pragma once

#include "drivers/run/execution.h"

/** Gets the nodes and starts their workers. Sets the policy's jobs to the slots of all. */
bool slurm_prepare(struct execution *execution, struct error *err);
