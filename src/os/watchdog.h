/* Bounds the time and the memory of a computation that cannot be asked to stop: a search for a
 * pattern, or a project's Lua. */
#pragma once

#include "base/slice.h"

/** Calls `work`, and abandons it where it stands once it has used `cpu_seconds`; then returns
 *  false. So `work` must hold no lock and own nothing, outside watchdog_pause().
 *
 *  If `mapping` is not empty it is a mapped file, whose pages are handed back every millisecond:
 *  reading through a gigabyte then takes a few megabytes. Uses SIGALRM, and does not nest. */
bool watchdog_run(void (*work)(void *), void *context, double cpu_seconds, struct slice mapping);

/** While paused, the work is not abandoned. */
void watchdog_pause(bool paused);
