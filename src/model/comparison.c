#include "model/comparison.h"

#include <math.h>
#include <stdio.h>

const char *side_name(enum side side) {
    return side == SIDE_OLD ? "OLD" : "NEW";
}

const char *trend_name(enum trend trend) {
    static const char *const names[TREND_COUNT] = {
        [TREND_SLOWER] = "slower",
        [TREND_INCONCLUSIVE] = "inconclusive",
        [TREND_FASTER] = "faster",
        [TREND_SAME] = "same",
    };
    return names[trend];
}

double comparison_loss(const struct comparison *comparison) {
    double ratio = comparison->estimate.ratio;
    return !comparison->more_is_better ? ratio : ratio > 0 ? 1 / ratio : INFINITY;
}

static const char *name_metric(struct arena *arena, const struct comparison *comparison) {
    static const char *const titles[][2] = {{"seconds", "time"},
                                            {"cpu_seconds", "CPU time"},
                                            {"peak_memory", "memory"},
                                            {"gpu_seconds", "GPU time"}};
    struct slice name = slice_of(comparison->metric);
    if (comparison->unit == UNIT_AS_PRINTED) {
        return comparison->printed_unit
                   ? arena_format(arena, "%s (%s)", comparison->metric, comparison->printed_unit)
                   : comparison->metric;
    }
    const char *const *title = ROW_NAMED(titles, comparison->metric);
    if (title) {
        return title[1];
    }
    return slice_take(&name, COMPARISON_KERNEL) ? arena_format(arena, "kernel %s", name.data)
                                                : comparison->metric;
}

const char *comparison_title(struct arena *arena, const struct comparison *comparison) {
    const char *name = name_metric(arena, comparison);
    return comparison->threshold.is_set ? arena_format(arena, "%s [threshold %.3g%%]", name,
                                                       100 * comparison->threshold.share)
                                        : name;
}

struct number_text comparison_change(double ratio) {
    struct number_text out = {">x1000"};
    double percent = 100 * (ratio - 1);
    if (ratio < 10) {
        snprintf(out.text, sizeof out.text, "%+.*f%%", fabs(percent) < 99.95,
                 fabs(percent) < 0.05 ? 0 : percent);
    } else if (ratio <= 1000) {
        snprintf(out.text, sizeof out.text, "x%.0f", ratio);
    }
    return out;
}

size_t comparisons_count(comparison_list comparisons, enum trend trend) {
    size_t count = 0;
    for (size_t i = 0; i < comparisons.count; i++) {
        count += comparisons.items[i]->estimate.trend == trend;
    }
    return count;
}

double bench_threshold(const struct bench *bench, struct own_threshold own) {
    return own.is_set ? own.share : bench->threshold;
}

bool comparison_may_be_slower(const struct comparison *comparison, const struct bench *bench) {
    const struct estimate *estimate = &comparison->estimate;
    /* As in the verdicts, rounding must not put the threshold itself beyond the threshold. */
    double limit = (1 + bench_threshold(bench, comparison->threshold)) * (1 + 1e-14);
    return estimate->trend == TREND_INCONCLUSIVE &&
           (!estimate->bounded ||
            (comparison->more_is_better ? estimate->low < 1 / limit : estimate->high > limit));
}

bool comparisons_may_be_slower(comparison_list comparisons, const struct bench *bench) {
    for (size_t i = 0; i < comparisons.count; i++) {
        if (comparison_may_be_slower(comparisons.items[i], bench)) {
            return true;
        }
    }
    return false;
}
