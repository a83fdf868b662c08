/* What the terminal, the page and Markdown all say of a bench. */
#pragma once

#include "report/digest.h"

/** A test that has no comparison, and why. */
struct bench_remark {
    const char *id;
    const char *reason;
};

typedef LIST(struct bench_remark) remark_list;

struct bench_table {
    comparison_list rows; /**< The worst first. */
    remark_list failures;
    remark_list uncompared;
    const char *counting; /**< What counted instructions, and what it misses; or NULL. */
    const char *tally;    /**< "1 slower, 7 same; 1 test failed in NEW" */
};

/** Of a run that has finished. */
struct bench_table bench_table(struct arena *arena, const struct digest *digest,
                               const struct run *run);

/** How many rows are the same, and have no note. They come last, and may be left out. */
size_t bench_count_unremarkable(comparison_list rows);

/** To three digits, with its unit: "1.25 ms". */
struct number_text bench_amount(double value, enum unit unit);

/** "+3.1% to +9.0%" */
const char *bench_interval(struct arena *arena, const struct estimate *estimate);

/** What would settle an inconclusive comparison. */
const char *bench_advice(struct arena *arena, const struct bench *bench,
                         const struct comparison *comparison);

/** "1.20 ms to 2.40 ms", or "new, 1.20 ms". */
const char *bench_kernel_change(struct arena *arena, const struct kernel_change *change);

/** "1.20 M to 2.40 M instructions, +100%" */
const char *bench_function_change(struct arena *arena, const struct function_change *change);

/** "relax (src/solve.c:12)" */
const char *bench_function_name(struct arena *arena, const struct function_change *change);
