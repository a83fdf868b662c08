/* The steps of -D, -M and -T, in ctest's order: tare's own test and memcheck steps, and between
 * them calls of the real ctest for the others. */
#pragma once

#include "drivers/ctest/client.h"

/** Gives the driver ctest's exit code. Fails, before any step, for what none could mend. */
bool ctest_dashboard_run(struct ctest_invocation *invocation, const struct client *client,
                         struct error *err);
