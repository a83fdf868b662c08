#include "drivers/bench/figures.h"

#include "drivers/bench/evidence.h"

#include <stdlib.h>

enum {
    MOST_NAMED = 5
};

static int compare_ids(const void *left, const void *right) {
    return strcmp(((const struct figure *)left)->id, ((const struct figure *)right)->id);
}

const struct figure *figures_find(figure_list figures, const char *id) {
    return figures.count ? bsearch(&(struct figure){.id = id}, figures.items, figures.count,
                                   sizeof *figures.items, compare_ids)
                         : NULL;
}

void figures_of_values(struct arena *arena, metric_list metrics, const struct result *result,
                       figure_list *figures) {
    const struct metric_choice *group = metrics_find_group(metrics, GROUP_VALUES);
    struct table seen = {0};
    for (size_t i = 0; group && i < result->measurements.count; i++) {
        const struct measurement *own = &result->measurements.items[i];
        if (!own->better || table_put(&seen, own->name, &seen) ||
            metrics_find_printed(metrics, own->name)) {
            continue;
        }
        const char *name = arena_string(arena, own->name);
        struct figure figure = {.id = name,
                                .title = name,
                                .metric = (size_t)(group - metrics.items),
                                .unit = own->unit ? arena_string(arena, own->unit) : NULL,
                                .more_is_better = string_equal(own->better, BETTER_HIGHER)};
        if (metric_read(&(struct metric_choice){.metric = METRIC_PRINTED, .name = name}, result,
                        &figure.value)) {
            LIST_PUSH(arena, figures, figure);
        }
    }
    table_destroy(&seen);
    LIST_SORT(*figures, compare_ids);
}

/** `figure` is the time of the counter's benchmark. False if the counter has no direction. */
static bool add_counter(struct arena *arena, metric_list metrics, struct figure figure,
                        const struct counter *counter, figure_list *figures) {
    const struct metric_choice *named = metrics_find_printed(metrics, counter->name);
    if (!named && !counter->better) {
        return false;
    }
    figure.leader = counter->is_wall_time && !named ? figure.id : NULL;
    /* No name has a byte that is not UTF-8. The line feed sorts it next to its benchmark. */
    figure.id = arena_format(arena, "%s\n\xff%s", figure.id, counter->name);
    figure.title = arena_format(arena, "%s:%s", figure.title, counter->name);
    figure.metric = named ? (size_t)(named - metrics.items) : figure.metric;
    figure.more_is_better =
        named ? named->more_is_better : string_equal(counter->better, BETTER_HIGHER);
    figure.unit = counter->unit;
    figure.value = counter->value;
    LIST_PUSH(arena, figures, figure);
    return true;
}

void figures_of_benchmarks(struct arena *arena, metric_list metrics, benchmark_list benchmarks,
                           figure_list *figures, string_list *undirected) {
    size_t metric = (size_t)(metrics_find_group(metrics, GROUP_BENCHMARKS) - metrics.items);
    for (size_t i = 0; i < benchmarks.count; i++) {
        const struct benchmark *benchmark = &benchmarks.items[i];
        if (benchmark->error) {
            continue;
        }
        struct figure figure = {.id = arena_format(arena, COMPARISON_BENCHMARK "%s", benchmark->id),
                                .title =
                                    arena_format(arena, COMPARISON_BENCHMARK "%s", benchmark->name),
                                .selector = benchmark->selector,
                                .metric = metric,
                                .unit = "s",
                                .value = benchmark->seconds};
        LIST_PUSH(arena, figures, figure);
        for (size_t j = 0; j < benchmark->counters.count; j++) {
            if (!add_counter(arena, metrics, figure, &benchmark->counters.items[j], figures)) {
                LIST_PUSH(arena, undirected, benchmark->counters.items[j].name);
            }
        }
    }
    strings_sort_unique(undirected);
    LIST_SORT(*figures, compare_ids);
}

const struct figure *figures_find_lost(figure_list old, figure_list new) {
    for (size_t i = 0; i < old.count; i++) {
        if (!figures_find(new, old.items[i].id)) {
            return &old.items[i];
        }
    }
    return NULL;
}

static const char *copy(struct arena *arena, const char *text) {
    return text ? arena_string(arena, text) : NULL;
}

/* Two test cases of Catch2 may each have a benchmark of one name. */
static void tell_namesakes_apart(struct arena *arena, figure_pairs pairs) {
    struct table counts = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        ++*(size_t *)table_ensure(&counts, pairs.items[i].figure.title, arena, sizeof(size_t));
    }
    for (size_t i = 0; i < pairs.count; i++) {
        struct figure *figure = &pairs.items[i].figure;
        if (*(size_t *)table_get(&counts, figure->title) > 1 && !strchr(figure->id, '\xff')) {
            figure->title = figure->id;
        }
    }
    table_destroy(&counts);
}

/* The figures that one choice asks for divide its share of the risk. */
static void set_rules(struct standard *standard, figure_pairs pairs) {
    size_t *parts = ARENA_NEW(standard->arena, size_t, standard->metrics.count);
    for (size_t i = 0; i < pairs.count; i++) {
        parts[pairs.items[i].figure.metric]++;
    }
    for (size_t i = 0; i < pairs.count; i++) {
        struct figure_series *series = &pairs.items[i];
        size_t metric = series->figure.metric;
        series->sequence.rule = standard_rule_for(standard, metric, parts[metric]);
        series->sequence.more_is_better = series->figure.more_is_better;
        /* It sorts before its counters. */
        for (size_t j = i; series->figure.leader && !series->leader && j-- > 0;) {
            bool leads = strcmp(pairs.items[j].figure.id, series->figure.leader) == 0;
            series->leader = leads ? &pairs.items[j] : NULL;
        }
    }
}

figure_pairs figures_begin(struct standard *standard, const figure_list warm_up[SIDES],
                           string_list *notes) {
    struct arena *arena = standard->arena;
    figure_pairs pairs = {0};
    string_list only_new = {0};
    for (size_t i = 0; i < warm_up[SIDE_NEW].count; i++) {
        struct figure figure = warm_up[SIDE_NEW].items[i];
        if (!figures_find(warm_up[SIDE_OLD], figure.id)) {
            STRINGS_ADD(arena, &only_new, figure.leader ? NULL : figure.title);
            continue;
        }
        figure.id = copy(arena, figure.id);
        figure.title = copy(arena, figure.title);
        figure.selector = copy(arena, figure.selector);
        figure.leader = copy(arena, figure.leader);
        figure.unit = copy(arena, figure.unit);
        LIST_PUSH(arena, &pairs, (struct figure_series){.figure = figure});
    }
    if (only_new.count) {
        size_t named = only_new.count < MOST_NAMED ? only_new.count : MOST_NAMED;
        strings_format(arena, notes, "only NEW has %s%s",
                       strings_join(arena, (string_list){only_new.items, named}, ", "),
                       named < only_new.count
                           ? arena_format(arena, " and %zu more", only_new.count - named)
                           : "");
    }
    tell_namesakes_apart(arena, pairs);
    set_rules(standard, pairs);
    return pairs;
}

bool figures_is_shown(const struct figure_series *series) {
    const struct sequence *own = &series->sequence;
    size_t count = own->samples[SIDE_OLD].count;
    return count && (!series->leader ||
                     (2 * own->above > count &&
                      sequence_estimate(&series->leader->sequence).trend != TREND_SLOWER));
}

/* On a busy machine wall time may never settle, so it gets pairs of its own only while it shows. */
bool figures_wants_pair(const struct figure_series *series) {
    return sequence_is_open(&series->sequence) &&
           (!series->leader || sequence_is_open(&series->leader->sequence) ||
            figures_is_shown(series));
}

const struct figure *figures_find_missing(figure_pairs pairs, figure_list figures) {
    for (size_t i = 0; i < pairs.count; i++) {
        if (figures_wants_pair(&pairs.items[i]) &&
            !figures_find(figures, pairs.items[i].figure.id)) {
            return &pairs.items[i].figure;
        }
    }
    return NULL;
}

/* Backwards, so that each is asked before its leader has changed. */
void figures_add(figure_pairs pairs, struct arena *arena, const figure_list pair[SIDES]) {
    for (size_t i = pairs.count; i-- > 0;) {
        struct figure_series *series = &pairs.items[i];
        if (figures_wants_pair(series)) {
            sequence_add(&series->sequence, arena,
                         figures_find(pair[SIDE_OLD], series->figure.id)->value,
                         figures_find(pair[SIDE_NEW], series->figure.id)->value);
        }
    }
}

string_list figures_selectors(figure_pairs pairs, struct arena *arena) {
    string_list selectors = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (!figures_wants_pair(&pairs.items[i])) {
            continue;
        }
        if (!pairs.items[i].figure.selector) {
            return (string_list){0};
        }
        LIST_PUSH(arena, &selectors, pairs.items[i].figure.selector);
    }
    strings_sort_unique(&selectors);
    return selectors;
}
