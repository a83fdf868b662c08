/* The builder's update stage: what git says of the source, and, if asked, a pull. */
#pragma once

#include "drivers/ci/pipeline.h"

string_list update_command(struct arena *arena);

/** Returns the stage, ended but not emitted. It needs no stored run, because a pull decides which
 *  commit and which project file the run is of. */
struct stage *update_run(struct pipeline *pipeline, const char *source, bool pulls);
