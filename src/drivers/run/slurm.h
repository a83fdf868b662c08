/* --slurm: a session's tests on the nodes of an allocation. */
#pragma once

#include "drivers/run/session.h"
#include "engine/slurm/cluster.h"

/** Gets the nodes and starts their workers, in place of finding this machine's CPUs and devices.
 *  Sets the policy's jobs to the slots of all. Close the cluster either way. */
bool slurm_prepare(struct session *session, struct cluster *cluster, struct error *err);
