/* Chooses what counts instructions, and checks for the tools of --explain, before a bench starts.
 */
#pragma once

#include "base/error.h"
#include "model/request.h"

/** Sets `counter` to COUNTER_HARDWARE or COUNTER_VALGRIND; or to NULL if no metric needs one. */
bool counter_choose(const struct bench_options *options, const char **counter, struct error *err);
