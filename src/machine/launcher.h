/* Reads a command that starts with an MPI launcher: where the program begins, and how many ranks
 * there are. The drivers call it for the command of each test. It has no I/O. */
#pragma once

#include "base/list.h"

/** What a CMake cache says of its tree's launcher. Each list may be empty. */
struct launcher_hints {
    string_list executable; /**< MPIEXEC_EXECUTABLE */
    string_list count_flag; /**< MPIEXEC_NUMPROC_FLAG */
    string_list preflags;   /**< MPIEXEC_PREFLAGS */
};

struct launcher_reading {
    size_t start; /**< How many words come before the launcher itself. */
    /** How many words come before the program; 0 if a tool cannot be put there. */
    size_t length;
    unsigned ranks;      /**< 0 if the words do not say. */
    bool runs_elsewhere; /**< The ranks are children of a cluster's daemons. */
    const char *trouble; /**< Why `length` is 0; or NULL. */
};

/** Returns false unless `command` starts with mpiexec, mpirun, srun, flux run, jsrun or the hinted
 *  executable, perhaps behind `env` or `cmake -E env`. `hints` may be NULL. */
bool launcher_read(struct arena *arena, string_list command, const struct launcher_hints *hints,
                   struct launcher_reading *reading);
