/* What `tare bench` compares, and what it finds. Its driver fills these in, and the store and
 * the reports read them. */
#pragma once

#include "base/list.h"
#include "base/number.h"

enum side {
    SIDE_OLD,
    SIDE_NEW,
    SIDES,
};

/** "OLD" or "NEW". */
const char *side_name(enum side side);

/** In the order of a report, the worst first. */
enum trend {
    TREND_SLOWER,
    TREND_INCONCLUSIVE,
    TREND_FASTER,
    TREND_SAME,
    TREND_COUNT,
};

const char *trend_name(enum trend trend);

enum unit {
    UNIT_AS_PRINTED,
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_INSTRUCTIONS,
};

typedef LIST(double) value_list;

/** What the pairs of one comparison say of the ratio of new to old. */
struct estimate {
    enum trend trend;
    double ratio; /**< The median over the pairs. */
    bool bounded; /**< If not, there are too few pairs for an interval. */
    double low;
    double high;
    size_t pairs_needed; /**< If inconclusive: about how many would settle it; 0 if too many. */
};

/** A kernel's part in a change of GPU time. */
struct kernel_change {
    const char *name;
    double seconds[SIDES]; /**< The medians; 0 on a side that does not run it. */
};

typedef LIST(struct kernel_change) kernel_changes;

/** A function's part in a change: the instructions that it executed itself. */
struct function_change {
    const char *name;
    const char *file; /**< NULL without debug information. */
    unsigned line;    /**< Its costliest; 0 if it is not known. */
    double instructions[SIDES];
};

typedef LIST(struct function_change) function_changes;

#define COMPARISON_KERNEL "kernel:"
#define COMPARISON_BENCHMARK "benchmark:"

/** A metric's threshold, in place of the bench's. */
struct own_threshold {
    bool is_set;
    double share;
};

/** One metric of one test, old against new. It has at least one pair. */
struct comparison {
    const char *id;
    /** A key of a result, "kernel:NAME", "benchmark:NAME", or the name of a printed value. */
    const char *metric;
    enum unit unit;
    const char *printed_unit; /**< With UNIT_AS_PRINTED: "MB/s"; or NULL. */
    struct own_threshold threshold;
    bool more_is_better;
    struct estimate estimate;
    value_list samples[SIDES];  /**< By pair. */
    double medians[SIDES];      /**< Of those. */
    kernel_changes kernels;     /**< Those that account for a change, the largest first. */
    function_changes functions; /**< The same, with --explain. */
    const char *counter;        /**< What counted instructions: "hardware" or "valgrind". */
    string_list notes;          /**< What a reader should know before trusting it. */
};

typedef LIST(const struct comparison *) comparison_list;

/** How far the ratio lies on the bad side: above 1 is worse, whichever way the metric points. */
double comparison_loss(const struct comparison *comparison);

/** For people: "time", "kernel saxpy". */
const char *comparison_title(struct arena *arena, const struct comparison *comparison);

/** A ratio for people: "+12.3%", "x42". */
struct number_text comparison_change(double ratio);

size_t comparisons_count(comparison_list comparisons, enum trend trend);

/** The terms of a run of `tare bench`. */
struct bench {
    const char *sides[SIDES]; /**< For people: a path, a command or a commit. */
    double threshold;         /**< 0.05 for 5%. */
    size_t max_pairs;
    double max_seconds; /**< 0 is no limit. */
    size_t inconclusive_exit;
    bool fail_on_missing;
    string_list only_in[SIDES]; /**< The ids that the other side lacks. */
};

/** The threshold of a metric whose own is `own`. */
double bench_threshold(const struct bench *bench, struct own_threshold own);

/** Whether it is inconclusive, and its interval does not rule out that NEW is slower. */
bool comparison_may_be_slower(const struct comparison *comparison, const struct bench *bench);

bool comparisons_may_be_slower(comparison_list comparisons, const struct bench *bench);
