/* Tells the builder whether a build folder fits stages that are to use it without configuring
 * it. Where tare did not make its cache and so cannot tell, the project gets a note. */
#pragma once

#include "suites/project/project.h"

/** Fails unless it is still as `command` configured it. */
bool configured_check_same(struct arena *arena, struct project *project, string_list command,
                           struct error *err);

/** Fails unless it was configured with all that the project's options ask of CMake. */
bool configured_check_options(struct arena *arena, struct project *project, struct error *err);
