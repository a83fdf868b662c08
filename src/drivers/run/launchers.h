/* Finds the MPI launchers in the tests' own commands, and settles how tests that run side by side
 * share the cores. For test_set.c and execution.c. */
#pragma once

#include "drivers/run/execution.h"

/** Marks the steps that start with a launcher, counts their ranks as job slots, and notes in `set`
 *  what it does not understand. */
void launchers_find(struct test_set *set, struct arena *arena, const struct request *request);

/** Call it once the jobs and the devices are chosen. Settles each test's binding, and names what
 * the run will not honour of that and of its launchers. */
bool launchers_settle(struct execution *execution, struct error *err);
