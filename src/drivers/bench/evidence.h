/* The pairs of one test, for each of its metrics, and the comparisons that come of them. trial.c
 * calls it. */
#pragma once

#include "base/table.h"
#include "drivers/bench/figures.h"
#include "drivers/bench/metric.h"
#include "drivers/bench/sequential.h"

/** What all tests are judged by. Start with all but `rules` set. */
struct standard {
    struct arena *arena;
    metric_list metrics;
    const struct bench *terms;
    size_t comparisons; /**< Tests times metrics. A test's kernels share one of these. */
    LIST(struct sequential_rule *) rules;
};

/** The rule, by the bench's own threshold, for one of `parts` that share a comparison. */
const struct sequential_rule *standard_rule(struct standard *standard, size_t parts);

/** The same by the threshold of one of the metrics. */
const struct sequential_rule *standard_rule_for(struct standard *standard, size_t metric,
                                                size_t parts);

/** One run's values. */
struct run_values {
    double *values;     /**< By metric; negative where there is none. */
    const char **units; /**< By metric. */
    gpu_kernel_list kernels;
    figure_list figures;
};

struct run_values run_values_of(struct arena *arena, metric_list metrics,
                                const struct result *result);

/** Start with it zeroed. */
struct evidence {
    LIST(struct series *) series;
    LIST(struct kernel_times *) kernels;
    struct table kernels_by_name;
    figure_pairs figures;
    size_t pairs;
};

/** Chooses what to compare: whatever the warm-up measured on both sides. Pushes a line to `notes`
 *  for what only one side has. */
void evidence_begin(struct evidence *evidence, struct standard *standard,
                    const struct run_values warm_up[SIDES], string_list *notes);

/** A metric that is being compared, and that `reading` lacks; or NULL. */
const struct metric_choice *evidence_misses(const struct evidence *evidence,
                                            const struct standard *standard,
                                            const struct run_values *reading);

void evidence_add(struct evidence *evidence, struct arena *arena,
                  const struct run_values pair[SIDES]);

/** Whether another pair would be of use. */
bool evidence_is_open(const struct evidence *evidence);

/** See sequence_looks_slower(). */
bool evidence_looks_slower(const struct evidence *evidence);

/** What selects the benchmarks that want another pair; none if that needs the whole program. */
string_list evidence_selectors(const struct evidence *evidence, const struct standard *standard,
                               struct arena *arena);

bool evidence_has_metric(const struct evidence *evidence, size_t metric);

/** None if there is no pair. */
comparison_list evidence_comparisons(const struct evidence *evidence,
                                     const struct standard *standard, const char *id);

void evidence_destroy(struct evidence *evidence);
