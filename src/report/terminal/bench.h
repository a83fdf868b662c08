/* How a bench looks on a screen. */
#pragma once

#include "report/bench_digest.h"
#include "report/screen.h"

void bench_print_start(struct screen *screen, const struct run *run);

/** The table with at most `most_same` rows of `same`, what was not compared, and the verdict. */
void bench_print_summary(struct screen *screen, struct bench_digest *digest, const struct run *run,
                         size_t most_same);
