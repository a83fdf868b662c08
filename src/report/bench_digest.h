/* What the terminal and Markdown both say of a bench. */
#pragma once

#include "model/event.h"

/** A test that has no comparison, and why. */
struct bench_remark {
    const char *id;
    const char *reason;
};

typedef LIST(struct bench_remark) remark_list;

/** A zeroed digest is ready for use. */
struct bench_digest {
    struct arena arena;
    LIST(struct result) results; /**< Only the id, the status and the reason. */

    /* Filled by bench_digest_finish(). */
    comparison_list rows; /**< The worst first. */
    remark_list failures;
    remark_list uncompared;
};

void bench_digest_observe(struct bench_digest *digest, const struct event *event);
void bench_digest_finish(struct bench_digest *digest, const struct run *run);
void bench_digest_destroy(struct bench_digest *digest);

/** "1 slower, 7 same; 1 test fails in NEW" */
const char *bench_digest_tally(struct bench_digest *digest, const struct run *run);

/** "PASSED", "FAILED", "INCONCLUSIVE" or "INCOMPLETE". */
const char *bench_outcome(const struct run *run);

/** To three digits, with its unit: "1.25 ms". */
struct number_text bench_amount(double value, enum unit unit);

/** "+3.1% to +9.0%" */
const char *bench_interval(struct arena *arena, const struct estimate *estimate);

/** What would settle an inconclusive comparison. */
const char *bench_advice(struct arena *arena, const struct bench *bench,
                         const struct comparison *comparison);

/** "1.20 ms to 2.40 ms", or "new, 1.20 ms". */
const char *bench_kernel_change(struct arena *arena, const struct kernel_change *change);
