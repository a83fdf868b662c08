/* How the ranks of an MPI test are started. The drivers and the suite readers find a launcher
 * with it, and the engine makes each job's words and variables. */
#pragma once

#include "model/catalog.h"
#include "process/pool/pool.h"

/** What starts ranks here. `words` is empty if nothing can. */
struct mpi_launcher {
    string_list words; /**< Without the number of ranks. */
    bool is_chosen;    /**< By --launcher. */
};

/** `chosen` is --launcher, and may be empty. Otherwise it is srun inside an allocation (or, with
 *  `for_slurm`, anywhere), else the first of jsrun, mpirun and mpiexec in PATH. Slurm is asked for
 *  its MPI types through `pool`, in which no other job may be running; with NULL it is not. */
struct mpi_launcher mpi_find(struct pool *pool, struct arena *arena, string_list chosen,
                             bool for_slurm);

/** The words in front of a program that start `ranks` ranks of it; none if there is no launcher.
 *  `nodes` is empty, or has the node of each rank. srun then overlaps the steps that are there. */
string_list mpi_words(struct arena *arena, const struct mpi_launcher *launcher, unsigned ranks,
                      string_list nodes);

/** `environment`, and after it the removal of the job's variables that srun would refuse beside
 *  these `words` of its own. */
string_list mpi_srun_environment(struct arena *arena, string_list words, string_list environment);

/** Whether the launcher is srun, and its words say nothing of GPUs. */
bool mpi_inherits_gpus(string_list words);

/** Whether a test among these needs a launcher. */
bool mpi_is_wanted(test_list tests);

/** Gives each test with `needs.ranks` its launcher's words, unless it has its own and the
 *  launcher was not chosen. If there is no launcher, the test becomes an error, or with `skips` a
 * skip. */
void mpi_settle(struct arena *arena, test_list tests, const struct mpi_launcher *launcher,
                bool skips);

/** In a run on one node of an allocation, has srun keep the ranks of each test that gets devices on
 *  that node, where the devices are, and fits each step to the job. `is_chosen` is that of the
 * launcher. */
void mpi_confine(struct arena *arena, test_list tests, bool is_chosen);

/** A launcher that refuses to work, as mpirun does for root, would pass a test that is expected to
 *  fail. So such a test's launcher is tried first, and the test becomes an error if that fails. */
void mpi_try_launchers(struct pool *pool, struct arena *arena, test_list tests);

/** The environment of the test's suite, and beneath it, with `needs.ranks`, leave to start more
 *  ranks than there are cores. What the user's own variables decide is left out. */
string_list mpi_environment(struct arena *arena, const struct test *test);
