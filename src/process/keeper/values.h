/* Makes measurements of the figures that a step's and its job's value patterns match. artifacts.c
 * calls it. */
#pragma once

#include "process/keeper/artifacts.h"

/** Adds those in the output of the step that has just ended. A pattern of the step's own that
 *  matches nothing gets a note. */
void values_read(struct artifacts *artifacts, struct arena *arena, struct capture *capture);
