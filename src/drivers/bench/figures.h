/* Compares the figures of one test that are known only once it has run: its benchmarks and their
 * counters, and its measurements that have a direction. evidence.c calls it. */
#pragma once

#include "drivers/bench/sequential.h"
#include "measure/benchmarks/benchmarks.h"
#include "model/request.h"
#include "model/result.h"

struct standard;

struct figure {
    const char *id;       /**< The same in each run of each side. */
    const char *title;    /**< The comparison's metric, unless another figure has it too. */
    const char *selector; /**< As in `struct benchmark`. */
    const char *leader;   /**< For a wall time: the id of the CPU time beside it. Else NULL. */
    size_t metric;        /**< The choice that asks for it. */
    const char *unit;
    bool more_is_better;
    double value;
};

/** Sorted by id. */
typedef LIST(struct figure) figure_list;

/** Adds the measurements that `metrics` ask for by a group. */
void figures_of_values(struct arena *arena, metric_list metrics, const struct result *result,
                       figure_list *figures);

/** Adds the benchmarks that have not failed. Pushes the counters that it leaves out, for want of a
 *  direction, to `undirected`. */
void figures_of_benchmarks(struct arena *arena, metric_list metrics, benchmark_list benchmarks,
                           figure_list *figures, string_list *undirected);

/** NULL if there is none. */
const struct figure *figures_find(figure_list figures, const char *id);

/** A figure of `old` that `new` lacks, or NULL. */
const struct figure *figures_find_lost(figure_list old, figure_list new);

/** The pairs of each figure. Start with it zeroed. */
typedef LIST(struct figure_series) figure_pairs;

struct figure_series {
    struct figure figure;
    const struct figure_series *leader;
    struct sequence sequence;
};

/** Chooses the figures that both sides have. Pushes a line to `notes` for those of NEW alone. */
figure_pairs figures_begin(struct standard *standard, const figure_list warm_up[SIDES],
                           string_list *notes);

/** Whether another pair would be of use to it. */
bool figures_wants_pair(const struct figure_series *series);

/** A figure that wants a pair, and is not among `figures`; or NULL. */
const struct figure *figures_find_missing(figure_pairs pairs, figure_list figures);

/** For a pair that misses none. */
void figures_add(figure_pairs pairs, struct arena *arena, const figure_list pair[SIDES]);

/** The selectors of those that want a pair; none if one of them has no selector. */
string_list figures_selectors(figure_pairs pairs, struct arena *arena);

/** Whether a report has it. A wall time is there only to show a loss that CPU time does not. */
bool figures_is_shown(const struct figure_series *series);
