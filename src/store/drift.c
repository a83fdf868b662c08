#include "store/drift.h"

#include "store/index.h"

#include <math.h>

/* A smaller change than these is the machine's own noise. */
static const double LEAST_SECONDS = 0.002;
static const double LEAST_GPU_SECONDS = 1e-5;
static const double LEAST_BYTES = 1 << 20;

struct series {
    struct drifted about;
    struct drift_rule rule;
    value_list values;
    LIST(const struct drift_run *) runs;
};

/** The rows come test by test, so only one test's series are held at a time. */
struct collector {
    struct drift_search *search;
    struct table runs;                   /**< By id. */
    size_t lengths[DRIFT_MOST_RUNS + 1]; /**< How many series have each length. */

    struct arena of_test;
    const char *id;
    struct table by_key;
    LIST(struct series *) all;
    struct buffer key;
};

static void search_series(struct collector *collector, const struct series *series) {
    struct arena *arena = collector->search->arena;
    size_t count = series->values.count < DRIFT_MOST_RUNS ? series->values.count : DRIFT_MOST_RUNS;
    size_t first = series->values.count - count;
    struct drift drift;
    collector->lengths[count]++;
    if (!drift_find(series->values.items + first, count, series->rule, &drift)) {
        return;
    }
    const struct drift_run *const *runs = series->runs.items + first;
    struct drifted found = {.id = arena_string(arena, collector->id),
                            .metric = arena_string(arena, series->about.metric),
                            .unit = series->about.unit,
                            .setup = arena_string(arena, series->about.setup),
                            .is_creep = drift.is_creep,
                            .before = drift.before,
                            .now = drift.now,
                            .runs = count,
                            .since = *runs[drift.since],
                            .good = *runs[drift.earliest - 1],
                            .bad = *runs[drift.latest],
                            .chance = drift.chance};
    LIST_PUSH(arena, &collector->search->found, found);
}

static void end_test(struct collector *collector) {
    for (size_t i = 0; i < collector->all.count; i++) {
        search_series(collector, collector->all.items[i]);
    }
    table_destroy(&collector->by_key);
    arena_reset(&collector->of_test);
    collector->all.count = 0;
    collector->all.items = NULL;
    collector->id = NULL;
}

static const struct drift_run *run_of(struct collector *collector, const struct history_row *row) {
    struct arena *arena = collector->search->arena;
    struct drift_run *run = table_get(&collector->runs, row->id);
    if (!run) {
        run = ARENA_NEW(arena, struct drift_run, 1);
        *run =
            (struct drift_run){arena_string(arena, row->id),
                               row->commit ? arena_string(arena, row->commit) : NULL, row->dirty};
        table_put(&collector->runs, run->id, run);
    }
    return run;
}

/* A result comes once for each value that it printed, and adds to its costs only the first time. */
static void add_value(struct collector *collector, const struct history_row *row,
                      const char *metric, enum unit unit, struct drift_rule rule, double value) {
    struct arena *arena = &collector->of_test;
    struct buffer *key = &collector->key;
    const struct drift_run *run = run_of(collector, row);
    const char *setup = unit == UNIT_AS_PRINTED && row->value_unit
                            ? arena_format(arena, "%s, in %s", row->setup, row->value_unit)
                            : row->setup;
    key->length = 0;
    buffer_format(key, "%d %d %s\n%s", unit, unit && row->is_batched, metric, setup);
    struct series *series = table_get(&collector->by_key, buffer_string(key));
    if (!series) {
        series = ARENA_NEW(arena, struct series, 1);
        series->about = (struct drifted){.metric = arena_string(arena, metric),
                                         .unit = unit,
                                         .setup = arena_string(arena, setup)};
        table_put(&collector->by_key, arena_string(arena, key->data), series);
        LIST_PUSH(arena, &collector->all, series);
    }
    series->rule = rule;
    if (!series->runs.count || series->runs.items[series->runs.count - 1] != run) {
        LIST_PUSH(arena, &series->values, value);
        LIST_PUSH(arena, &series->runs, run);
    }
}

static void add_cost(struct collector *collector, const struct history_row *row, const char *metric,
                     enum unit unit, double least, double value) {
    if (value > 0) {
        add_value(collector, row, metric, unit, (struct drift_rule){DRIFT_UP, least}, value);
    }
}

static void take_row(void *context, const struct history_row *row) {
    struct collector *collector = context;
    if (!string_equal(collector->id, row->key)) {
        end_test(collector);
        collector->id = arena_string(&collector->of_test, row->key);
    }
    add_cost(collector, row, "seconds", UNIT_SECONDS, LEAST_SECONDS, row->usage.seconds);
    add_cost(collector, row, "cpu_seconds", UNIT_SECONDS, LEAST_SECONDS, row->usage.cpu_seconds);
    add_cost(collector, row, "peak_memory", UNIT_BYTES, LEAST_BYTES,
             (double)row->usage.peak_memory);
    add_cost(collector, row, "gpu_seconds", UNIT_SECONDS, LEAST_GPU_SECONDS,
             gpu_to_seconds(row->gpu_nanoseconds));
    if (row->value_name) {
        struct drift_rule rule = {!row->better                         ? DRIFT_EITHER
                                  : strcmp(row->better, "higher") == 0 ? DRIFT_DOWN
                                                                       : DRIFT_UP,
                                  0};
        add_value(collector, row, row->value_name, UNIT_AS_PRINTED, rule, row->value);
    }
}

static void restart(void *context) {
    struct collector *collector = context;
    end_test(collector);
    memset(collector->lengths, 0, sizeof collector->lengths);
    collector->search->found.count = 0;
}

static double size_of(const struct drifted *drifted) {
    return fabs(drifted->now - drifted->before) / fmin(fabs(drifted->now), fabs(drifted->before));
}

static int largest_first(const void *left, const void *right) {
    int order = (size_of(left) < size_of(right)) - (size_of(left) > size_of(right));
    return order ? order
                 : strcmp(((const struct drifted *)left)->id, ((const struct drifted *)right)->id);
}

/** Only now is it known how many series share the chance of a false alarm. */
static void conclude(struct drift_search *search, const size_t *lengths) {
    for (size_t length = 0; length <= DRIFT_MOST_RUNS; length++) {
        search->series += lengths[length];
    }
    search->least_runs = drift_least_runs(search->series);
    for (size_t length = 0; length < search->least_runs; length++) {
        search->short_series += lengths[length];
    }
    size_t kept = 0;
    for (size_t i = 0; i < search->found.count; i++) {
        if (drift_stands(search->found.items[i].chance, search->series)) {
            search->found.items[kept++] = search->found.items[i];
        }
    }
    search->found.count = kept;
    LIST_SORT(search->found, largest_first);
}

bool drift_search(struct drift_search *search, const char *store, const struct run *last,
                  struct error *err) {
    struct collector collector = {.search = search};
    struct index_question question = {
        .sql = "SELECT runs.id, NULL, revision, dirty, NULL, seconds, memory, 0, 0, 0, key, gpu,"
               "  batched, cpu, setup || coalesce(', ' || build_type, '') ||"
               "  coalesce(', on ' || machine, ''), name, value, better, unit"
               " FROM tests CROSS JOIN results ON results.test = tests.number"
               " CROSS JOIN runs ON runs.number = results.run"
               " LEFT JOIN printed ON printed.test = results.test AND printed.run = results.run"
               " WHERE status IN ('pass', 'xfail', 'flaky') AND (?1 IS NULL OR runs.id <= ?1)"
               "  AND " INDEX_IS_ALIKE " AND results.run >= coalesce((SELECT number FROM runs"
               "  WHERE ?2 > 0 AND id <= ?1 AND " INDEX_IS_ALIKE
               "  ORDER BY number DESC LIMIT 1 OFFSET ?2 - 1), 0)"
               " ORDER BY tests.number, results.run",
        .number = search->most_runs,
        .text = last ? last->id : NULL,
        .like = last,
        .take = take_row,
        .restart = restart,
        .context = &collector};
    bool ok = index_ask(search->arena, store, &question, &search->warnings, err);
    end_test(&collector);
    conclude(search, collector.lengths);
    table_destroy(&collector.runs);
    buffer_destroy(&collector.key);
    arena_destroy(&collector.of_test);
    return ok;
}
