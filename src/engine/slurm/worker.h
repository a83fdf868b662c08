/* A worker: one node's keepers behind its standard streams. `tare worker` calls it, which the
 * cluster starts on each node. */
#pragma once

#include "base/error.h"

/** The SLURM_MPI_TYPE for tests, which the start of the worker itself overrides. */
#define WORKER_MPI_TYPE "TARE_SLURM_MPI_TYPE"

/** Runs the jobs that come in until tare says goodbye or is gone, or Slurm sends a signal. */
bool worker_serve(struct error *err);

/** What salloc runs: says hello with Slurm's variables, and then only waits for the end. */
bool worker_hold(struct error *err);
