/* Names the functions that account for a change, from a profile of each side. It is pure; trial.c
 * calls it for --explain. */
#pragma once

#include "model/comparison.h"
#include "model/instructions.h"

/** The few that moved most, either way, the largest change first. The result lives in `arena`. */
function_changes functions_blame(struct arena *arena, const function_counts profiles[SIDES]);
