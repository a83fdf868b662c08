/* GPU time on a screen, for the terminal report and `tare measure`. */
#pragma once

#include "base/number.h"
#include "model/gpu.h"
#include "report/screen.h"

enum {
    GPU_SHORT_TABLE = 5,
    GPU_LONG_TABLE = 20,
};

/** Three digits and a unit, down to the nanosecond: "58.9 us", "2.73 s". */
struct number_text gpu_duration(uint64_t nanoseconds);

/** Prints the sums, a line each, and a table of the `most` longest kernels. Each line starts with
 *  `indent`. */
void gpu_print(struct screen *screen, const struct gpu_usage *usage, const char *indent,
               size_t most);
