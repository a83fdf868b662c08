/* The forms of message that the compilers of NVIDIA's HPC SDK, Cray, IBM, Fujitsu and NAG have, for
 * diagnostic_line.c. */
#pragma once

#include "drivers/ci/diagnostic_line.h"

/** Returns false, and leaves `out` alone, if the line has none of them. */
bool hpc_line_read(const char *text, struct diagnostic_line *out);
