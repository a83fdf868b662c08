/* Turns the files that gperftools wrote for a test into pprof's text. attempt.c calls it once
 * the test has ended. */
#pragma once

#include "process/keeper/watch.h"

/** Attaches the text for the profiles in the folder `logs` to `result`, or notes why not. */
void profiles_attach(struct watch *watch, struct arena *arena, const struct job *job,
                     const char *logs, struct result *result);

/** Whether the profiler's own timer killed a program. It outlives exec(), and its handler does
 *  not. */
bool profiles_killed_it(const struct job *job, const struct result *result);
