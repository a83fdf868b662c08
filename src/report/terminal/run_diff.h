/* What `tare compare` prints. The terminal report calls it. */
#pragma once

#include "report/screen.h"
#include "store/compare.h"

void run_diff_print(const struct run_diff *comparison, bool fail_on_missing, struct screen *screen);
