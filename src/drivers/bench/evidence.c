#include "drivers/bench/evidence.h"

#include "base/text.h"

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
    const char *printed_unit;
    struct sequence sequence;
};

static const struct sequential_rule *find_rule(struct standard *standard, double threshold,
                                               size_t parts) {
    size_t comparisons = standard->comparisons * parts;
    for (size_t i = 0; i < standard->rules.count; i++) {
        if (standard->rules.items[i]->comparisons == comparisons &&
            standard->rules.items[i]->threshold == threshold) {
            return standard->rules.items[i];
        }
    }
    struct sequential_rule *rule = ARENA_NEW(standard->arena, struct sequential_rule, 1);
    *rule = sequential_rule(standard->arena, threshold, standard->terms->max_pairs, comparisons);
    LIST_PUSH(standard->arena, &standard->rules, rule);
    return rule;
}

const struct sequential_rule *standard_rule(struct standard *standard, size_t parts) {
    return find_rule(standard, standard->terms->threshold, parts);
}

const struct sequential_rule *standard_rule_for(struct standard *standard, size_t metric,
                                                size_t parts) {
    return find_rule(standard,
                     bench_threshold(standard->terms, standard->metrics.items[metric].threshold),
                     parts);
}

struct run_values run_values_of(struct arena *arena, metric_list metrics,
                                const struct result *result) {
    struct run_values reading = {.values = ARENA_NEW(arena, double, metrics.count),
                                 .units = ARENA_NEW(arena, const char *, metrics.count)};
    for (size_t i = 0; i < metrics.count; i++) {
        if (!metric_read(&metrics.items[i], result, &reading.values[i])) {
            reading.values[i] = -1;
        }
        const char *unit = metric_printed_unit(&metrics.items[i], result);
        reading.units[i] = unit ? arena_string(arena, unit) : NULL;
    }
    figures_of_values(arena, metrics, result, &reading.figures);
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
                       const struct kernel_times *kernel, const char *unit) {
    struct series *series = ARENA_NEW(standard->arena, struct series, 1);
    *series = (struct series){.metric = metric, .kernel = kernel};
    series->printed_unit = unit ? arena_string(standard->arena, unit) : NULL;
    series->sequence.rule =
        standard_rule_for(standard, metric, kernel ? evidence->kernels.count : 1);
    series->sequence.more_is_better = standard->metrics.items[metric].more_is_better;
    LIST_PUSH(standard->arena, &evidence->series, series);
}

static void add_kernel_series(struct evidence *evidence, struct standard *standard, size_t metric,
                              string_list *notes) {
    for (size_t i = 0; i < evidence->kernels.count; i++) {
        const struct kernel_times *kernel = evidence->kernels.items[i];
        if (kernel->runs_in[SIDE_OLD] && kernel->runs_in[SIDE_NEW]) {
            add_series(evidence, standard, metric, kernel, NULL);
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
    figure_list figures[SIDES] = {warm_up[SIDE_OLD].figures, warm_up[SIDE_NEW].figures};
    evidence->figures = figures_begin(standard, figures, notes);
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
            add_series(evidence, standard, i, NULL, warm_up[SIDE_NEW].units[i]);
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
    figures_add(evidence->figures, arena,
                (figure_list[]){pair[SIDE_OLD].figures, pair[SIDE_NEW].figures});
    evidence->pairs++;
}

bool evidence_is_open(const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->figures.count; i++) {
        const struct figure_series *series = &evidence->figures.items[i];
        if (figures_wants_pair(series)) {
            return true;
        }
    }
    for (size_t i = 0; i < evidence->series.count; i++) {
        if (sequence_is_open(&evidence->series.items[i]->sequence)) {
            return true;
        }
    }
    return false;
}

bool evidence_looks_slower(const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->figures.count; i++) {
        const struct figure_series *series = &evidence->figures.items[i];
        if (figures_wants_pair(series) && sequence_looks_slower(&series->sequence)) {
            return true;
        }
    }
    for (size_t i = 0; i < evidence->series.count; i++) {
        if (sequence_looks_slower(&evidence->series.items[i]->sequence)) {
            return true;
        }
    }
    return false;
}

/* Only what every process costs is sure to be there without the benchmarks that are left out. */
string_list evidence_selectors(const struct evidence *evidence, const struct standard *standard,
                               struct arena *arena) {
    for (size_t i = 0; i < evidence->series.count; i++) {
        const struct series *series = evidence->series.items[i];
        if (sequence_is_open(&series->sequence) ||
            standard->metrics.items[series->metric].metric > METRIC_PEAK_MEMORY) {
            return (string_list){0};
        }
    }
    return figures_selectors(evidence->figures, arena);
}

bool evidence_has_metric(const struct evidence *evidence, size_t metric) {
    for (size_t i = 0; i < evidence->figures.count; i++) {
        const struct figure_series *series = &evidence->figures.items[i];
        if (series->figure.metric == metric) {
            return true;
        }
    }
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

/** Its metric is as yet the choice's. */
static struct comparison *compare(struct arena *arena, const char *id,
                                  const struct metric_choice *choice,
                                  const struct sequence *sequence) {
    struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);
    *comparison = (struct comparison){
        .id = id,
        .metric = choice->name,
        .unit = metric_unit(choice),
        .threshold = choice->threshold,
        .more_is_better = sequence->more_is_better,
        .estimate = sequence_estimate(sequence),
    };
    for (enum side side = 0; side < SIDES; side++) {
        comparison->samples[side] = sequence->samples[side];
        comparison->medians[side] = sequential_median(comparison->samples[side]);
    }
    return comparison;
}

static comparison_list compare_figures(figure_pairs pairs, const struct standard *standard,
                                       const char *id) {
    comparison_list comparisons = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        const struct figure *figure = &pairs.items[i].figure;
        if (figures_is_shown(&pairs.items[i])) {
            struct comparison *comparison =
                compare(standard->arena, id, &standard->metrics.items[figure->metric],
                        &pairs.items[i].sequence);
            bool is_time = text_starts_with(figure->id, COMPARISON_BENCHMARK) &&
                           string_equal(figure->unit, "s");
            comparison->metric = figure->title;
            comparison->unit = is_time ? UNIT_SECONDS : UNIT_AS_PRINTED;
            comparison->printed_unit = is_time ? NULL : figure->unit;
            LIST_PUSH(standard->arena, &comparisons, comparison);
        }
    }
    return comparisons;
}

comparison_list evidence_comparisons(const struct evidence *evidence,
                                     const struct standard *standard, const char *id) {
    struct arena *arena = standard->arena;
    comparison_list comparisons = compare_figures(evidence->figures, standard, id);
    for (size_t i = 0; evidence->pairs && i < evidence->series.count; i++) {
        const struct series *series = evidence->series.items[i];
        const struct metric_choice *choice = &standard->metrics.items[series->metric];
        struct comparison *comparison = compare(arena, id, choice, &series->sequence);
        comparison->printed_unit = series->printed_unit;
        if (series->kernel) {
            comparison->metric = arena_format(arena, COMPARISON_KERNEL "%s", series->kernel->name);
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
