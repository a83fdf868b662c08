/* Slurm ends a job by signalling its processes one by one, and may come to a test before it
 * comes to tare. Such a test can end in any way, also with a pass, and its result must not
 * count. The local executor and the Slurm worker ask this of each result. */
#pragma once

#include "model/result.h"

struct eviction {
    bool is_in_job;
    double time_limit; /**< Since 1970; 0 if it is not known. */
};

/** When the job's time is up. Where Slurm does not set it, tare does for its workers. */
#define EVICTION_VARIABLE "SLURM_JOB_END_TIME"

/** Starts to watch, if this process is one of a Slurm job's. */
struct eviction eviction_watch(void);

/** Whether SIGTERM has come. If `result` may be its work, waits a little for it first. */
bool eviction_has_come(const struct eviction *eviction, const struct result *result);
