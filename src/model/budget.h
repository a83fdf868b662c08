/* Limits on what a step may cost, and on the values that it prints. Suites declare them, and
 * budget_judge.h checks them. */
#pragma once

#include "base/list.h"

enum metric {
    METRIC_SECONDS,
    METRIC_CPU_SECONDS,
    METRIC_PEAK_MEMORY,
    METRIC_GPU_SECONDS,
    METRIC_KERNEL_SECONDS, /**< Of all kernels whose names match the subject, a Python pattern. */
    METRIC_INSTRUCTIONS,   /**< Only a bench has it. */
    METRIC_PRINTED,        /**< The measurement that the subject names. */
};

/** The value must be strictly below the limit, or, for a floor, strictly above it. */
struct budget {
    enum metric metric;
    const char *subject;
    bool is_floor;
    double limit;       /**< In seconds, in bytes, or as printed. */
    const char *origin; /**< See `struct step`. */
};

typedef LIST(struct budget) budget_list;

static inline bool budget_is_on_time(const struct budget *budget) {
    return budget->metric != METRIC_PEAK_MEMORY && budget->metric != METRIC_PRINTED;
}
