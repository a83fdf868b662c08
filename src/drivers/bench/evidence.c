#include "drivers/bench/evidence.h"

#include <math.h>

enum {
    MOST_BLAMED_KERNELS = 5
};

/* Kernels are named until they explain this much of all that moved the same way. */
static const double BLAMED_SHARE = 0.9;

struct kernel_times {
    const char *name;
    bool runs_in[SIDES];
    double now[SIDES]; /**< In the pair that is being added. */
    value_list seconds[SIDES];
};

struct series {
    size_t metric;
    const struct kernel_times *kernel; /**< If set, it is of this kernel alone. */
    struct sequence sequence;
};

const struct sequential_rule *standard_rule(struct standard *standard, size_t parts) {
    size_t comparisons = standard->comparisons * parts;
    for (size_t i = 0; i < standard->rules.count; i++) {
        if (standard->rules.items[i]->comparisons == comparisons) {
            return standard->rules.items[i];
        }
    }
    struct sequential_rule *rule = ARENA_NEW(standard->arena, struct sequential_rule, 1);
    *rule = sequential_rule(standard->arena, standard->terms->threshold, standard->terms->max_pairs,
                            comparisons);
    LIST_PUSH(standard->arena, &standard->rules, rule);
    return rule;
}

struct run_values run_values_of(struct arena *arena, metric_list metrics,
                                const struct result *result) {
    struct run_values reading = {.values = ARENA_NEW(arena, double, metrics.count)};
    for (size_t i = 0; i < metrics.count; i++) {
        if (!metric_read(&metrics.items[i], result, &reading.values[i])) {
            reading.values[i] = -1;
        }
    }
    gpu_kernel_list kernels = result->gpu.kernels;
    for (size_t i = 0; metrics_need_gpu(metrics) && i < kernels.count; i++) {
        LIST_PUSH(arena, &reading.kernels, kernels.items[i]);
        reading.kernels.items[i].name = arena_string(arena, kernels.items[i].name);
    }
    return reading;
}

/** A kernel that is new took no time in the pairs so far. */
static struct kernel_times *find_kernel(struct evidence *evidence, struct arena *arena,
                                        const char *name) {
    struct kernel_times *kernel = table_get(&evidence->kernels_by_name, name);
    if (!kernel) {
        kernel = ARENA_NEW(arena, struct kernel_times, 1);
        kernel->name = arena_string(arena, name);
        for (size_t i = 0; i < evidence->pairs; i++) {
            LIST_PUSH(arena, &kernel->seconds[SIDE_OLD], 0);
            LIST_PUSH(arena, &kernel->seconds[SIDE_NEW], 0);
        }
        table_put(&evidence->kernels_by_name, kernel->name, kernel);
        LIST_PUSH(arena, &evidence->kernels, kernel);
    }
    return kernel;
}

static void note_kernels(struct evidence *evidence, struct arena *arena,
                         const struct run_values pair[SIDES]) {
    for (size_t i = 0; i < evidence->kernels.count; i++) {
        evidence->kernels.items[i]->now[SIDE_OLD] = evidence->kernels.items[i]->now[SIDE_NEW] = 0;
    }
    for (enum side side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < pair[side].kernels.count; i++) {
            const struct gpu_kernel *seen = &pair[side].kernels.items[i];
            struct kernel_times *kernel = find_kernel(evidence, arena, seen->name);
            kernel->runs_in[side] = true;
            kernel->now[side] = gpu_to_seconds(seen->amount.nanoseconds);
        }
    }
}

static void add_series(struct evidence *evidence, struct standard *standard, size_t metric,
                       const struct kernel_times *kernel) {
    struct series *series = ARENA_NEW(standard->arena, struct series, 1);
    *series = (struct series){.metric = metric, .kernel = kernel};
    series->sequence.rule = standard_rule(standard, kernel ? evidence->kernels.count : 1);
    series->sequence.more_is_better = standard->metrics.items[metric].more_is_better;
    LIST_PUSH(standard->arena, &evidence->series, series);
}

static void add_kernel_series(struct evidence *evidence, struct standard *standard, size_t metric,
                              string_list *notes) {
    for (size_t i = 0; i < evidence->kernels.count; i++) {
        const struct kernel_times *kernel = evidence->kernels.items[i];
        if (kernel->runs_in[SIDE_OLD] && kernel->runs_in[SIDE_NEW]) {
            add_series(evidence, standard, metric, kernel);
        } else {
            strings_format(standard->arena, notes, "only %s runs the kernel %s",
                           side_name(kernel->runs_in[SIDE_OLD] ? SIDE_OLD : SIDE_NEW),
                           kernel->name);
        }
    }
}

void evidence_begin(struct evidence *evidence, struct standard *standard,
                    const struct run_values warm_up[SIDES], string_list *notes) {
    struct arena *arena = standard->arena;
    note_kernels(evidence, arena, warm_up);
    for (size_t i = 0; i < standard->metrics.count; i++) {
        const struct metric_choice *choice = &standard->metrics.items[i];
        if (warm_up[SIDE_NEW].values[i] < 0) {
            continue;
        }
        if (warm_up[SIDE_OLD].values[i] < 0) {
            strings_format(arena, notes, "OLD has %s", metric_absence(arena, choice));
        } else if (choice->metric == METRIC_KERNEL_SECONDS) {
            add_kernel_series(evidence, standard, i, notes);
        } else {
            add_series(evidence, standard, i, NULL);
        }
    }
}

const struct metric_choice *evidence_misses(const struct evidence *evidence,
                                            const struct standard *standard,
                                            const struct run_values *reading) {
    for (size_t i = 0; i < evidence->series.count; i++) {
        if (reading->values[evidence->series.items[i]->metric] < 0) {
            return &standard->metrics.items[evidence->series.items[i]->metric];
        }
    }
    return NULL;
}

void evidence_add(struct evidence *evidence, struct arena *arena,
                  const struct run_values pair[SIDES]) {
    note_kernels(evidence, arena, pair);
    for (size_t i = 0; i < evidence->kernels.count; i++) {
        struct kernel_times *kernel = evidence->kernels.items[i];
        LIST_PUSH(arena, &kernel->seconds[SIDE_OLD], kernel->now[SIDE_OLD]);
        LIST_PUSH(arena, &kernel->seconds[SIDE_NEW], kernel->now[SIDE_NEW]);
    }
    for (size_t i = 0; i < evidence->series.count; i++) {
        struct series *series = evidence->series.items[i];
        const struct kernel_times *kernel = series->kernel;
        if (sequence_is_open(&series->sequence)) {
            sequence_add(&series->sequence, arena,
                         kernel ? kernel->now[SIDE_OLD] : pair[SIDE_OLD].values[series->metric],
                         kernel ? kernel->now[SIDE_NEW] : pair[SIDE_NEW].values[series->metric]);
        }
    }
    evidence->pairs++;
}

bool evidence_is_open(const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->series.count; i++) {
        if (sequence_is_open(&evidence->series.items[i]->sequence)) {
            return true;
        }
    }
    return false;
}

bool evidence_looks_slower(const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->series.count; i++) {
        if (sequence_looks_slower(&evidence->series.items[i]->sequence)) {
            return true;
        }
    }
    return false;
}

bool evidence_has_metric(const struct evidence *evidence, size_t metric) {
    for (size_t i = 0; i < evidence->series.count; i++) {
        if (evidence->series.items[i]->metric == metric) {
            return true;
        }
    }
    return false;
}

static double shift_of(const struct kernel_change *change) {
    return change->seconds[SIDE_NEW] - change->seconds[SIDE_OLD];
}

static int compare_shifts(const void *left, const void *right) {
    double difference = fabs(shift_of(right)) - fabs(shift_of(left));
    return (difference > 0) - (difference < 0);
}

/** The few kernels that moved most, the way that the whole did. */
static kernel_changes blame_kernels(const struct evidence *evidence, struct arena *arena,
                                    const struct comparison *whole) {
    double direction = whole->estimate.ratio - 1;
    kernel_changes changes = {0};
    double total = 0;
    for (size_t i = 0; i < evidence->kernels.count; i++) {
        const struct kernel_times *kernel = evidence->kernels.items[i];
        struct kernel_change change = {.name = kernel->name};
        for (enum side side = 0; side < SIDES; side++) {
            value_list same_pairs = {kernel->seconds[side].items, whole->samples[side].count};
            change.seconds[side] = sequential_median(same_pairs);
        }
        if (shift_of(&change) * direction > 0) {
            LIST_PUSH(arena, &changes, change);
            total += fabs(shift_of(&change));
        }
    }
    LIST_SORT(changes, compare_shifts);
    size_t named = 0;
    double explained = 0;
    while (named < changes.count && named < MOST_BLAMED_KERNELS &&
           explained < BLAMED_SHARE * total) {
        explained += fabs(shift_of(&changes.items[named++]));
    }
    changes.count = named;
    return changes;
}

comparison_list evidence_comparisons(const struct evidence *evidence,
                                     const struct standard *standard, const char *id) {
    struct arena *arena = standard->arena;
    comparison_list comparisons = {0};
    for (size_t i = 0; evidence->pairs && i < evidence->series.count; i++) {
        const struct series *series = evidence->series.items[i];
        const struct metric_choice *choice = &standard->metrics.items[series->metric];
        struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);
        *comparison = (struct comparison){
            .id = id,
            .metric = series->kernel
                          ? arena_format(arena, COMPARISON_KERNEL "%s", series->kernel->name)
                          : choice->name,
            .unit = metric_unit(choice),
            .more_is_better = choice->more_is_better,
            .estimate = sequence_estimate(&series->sequence),
        };
        for (enum side side = 0; side < SIDES; side++) {
            comparison->samples[side] = series->sequence.samples[side];
            comparison->medians[side] = sequential_median(comparison->samples[side]);
        }
        enum trend trend = comparison->estimate.trend;
        if (choice->metric == METRIC_GPU_SECONDS &&
            (trend == TREND_SLOWER || trend == TREND_FASTER)) {
            comparison->kernels = blame_kernels(evidence, arena, comparison);
        }
        LIST_PUSH(arena, &comparisons, comparison);
    }
    return comparisons;
}

void evidence_destroy(struct evidence *evidence) {
    table_destroy(&evidence->kernels_by_name);
}
