/* How a bench looks in the terminal report. */
#pragma once

#include "report/bench_table.h"
#include "report/screen.h"

void bench_print_start(struct screen *screen, const struct run *run);

/** The table with at most `most_same` rows of `same`, what was not compared, and the verdict. */
void bench_print_summary(struct screen *screen, const struct digest *digest, const struct run *run,
                         size_t most_same);
