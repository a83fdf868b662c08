/* Google Benchmark, by its JSON. */
#include "base/text.h"
#include "measure/benchmarks/benchmarks.h"
#include "model/value.h"

#include <jansson.h>
#include <math.h>

enum {
    /** std::regex refuses patterns of many states. */
    LONGEST_FILTER = 16 * 1024
};

/* Of a flag that is given twice, the later counts. */
static string_list record(struct arena *arena, string_list command, const char *path) {
    string_list words = {0};
    strings_extend(arena, &words, command);
    strings_format(arena, &words, "--benchmark_out=%s", path);
    LIST_PUSH(arena, &words, "--benchmark_out_format=json");
    return words;
}

static void narrow(struct arena *arena, string_list *command, string_list selectors) {
    const char *names = strings_join(arena, selectors, "|");
    if (strlen(names) <= LONGEST_FILTER) {
        strings_format(arena, command, "--benchmark_filter=^(%s)$", names);
    }
}

static double number_of(json_t *run, const char *key) {
    json_t *number = json_object_get(run, key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static double seconds_of(json_t *run, const char *key) {
    static const struct time_unit {
        const char *name;
        double seconds;
    } units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    const struct time_unit *unit = ROW_NAMED(units, benchmarks_json_text(run, "time_unit"));
    return unit ? number_of(run, key) * unit->seconds : NAN;
}

/* The record does not say which of a program's own counters are rates. */
static void read_counters(struct arena *arena, json_t *run, struct benchmark *benchmark) {
    string_list others =
        STRINGS("family_index", "per_family_instance_index", "repetitions", "repetition_index",
                "threads", "iterations", "real_time", "cpu_time");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (run, key, value) {
        struct counter counter = {.name = key, .value = json_number_value(value)};
        if (text_ends_with(key, "_per_second") || text_ends_with(key, "/s")) {
            counter.better = BETTER_HIGHER;
            counter.unit = string_equal(key, "bytes_per_second") ? "B/s" : NULL;
        } else if (strings_contain(STRINGS("allocs_per_iter", "max_bytes_used"), key)) {
            counter.better = BETTER_LOWER;
        }
        if (json_is_number(value) && !strings_contain(others, key)) {
            benchmarks_add_counter(arena, benchmark, counter);
        }
    }
}

static struct benchmark read_benchmark(struct arena *arena, json_t *run, const char *name) {
    struct buffer selector = {0};
    buffer_add_escaped(&selector, name, ".[\\()*+?{|^$");
    name = arena_string(arena, name);
    struct benchmark benchmark = {name, name, .selector = buffer_finish(&selector, arena)};
    if (json_is_true(json_object_get(run, "error_occurred"))) {
        benchmark.error = arena_string(arena, benchmarks_json_text(run, "error_message"));
        return benchmark;
    }
    bool is_by_wall = text_has_any(slice_of(name), STRINGS("/real_time", "/manual_time"));
    benchmark.seconds = seconds_of(run, is_by_wall ? "real_time" : "cpu_time");
    if (!is_by_wall) {
        benchmarks_add_counter(
            arena, &benchmark,
            (struct counter){"real_time", seconds_of(run, "real_time"), "s", BETTER_LOWER, true});
    }
    read_counters(arena, run, &benchmark);
    return benchmark;
}

/** The median of a benchmark's repetitions follows them, and takes their place. */
static void drop_repetitions(benchmark_list *benchmarks, const char *name, double repetitions) {
    for (size_t i = 0; benchmarks->count && (repetitions < 1 || (double)i < repetitions); i++) {
        const struct benchmark *last = &benchmarks->items[benchmarks->count - 1];
        if (last->error || strcmp(last->name, name) != 0) {
            return;
        }
        benchmarks->count--;
    }
}

static bool read_run(struct arena *arena, json_t *run, benchmark_list *benchmarks,
                     struct error *err) {
    (void)err;
    const char *name = benchmarks_json_text(run, "run_name");
    name = name[0] ? name : benchmarks_json_text(run, "name");
    bool is_median = string_equal(benchmarks_json_text(run, "aggregate_name"), "median");
    bool is_aggregate = string_equal(benchmarks_json_text(run, "run_type"), "aggregate");
    if (is_median) {
        drop_repetitions(benchmarks, name, json_number_value(json_object_get(run, "repetitions")));
    }
    if (is_median || (!is_aggregate && !json_is_true(json_object_get(run, "skipped")))) {
        LIST_PUSH(arena, benchmarks, read_benchmark(arena, run, name));
    }
    return true;
}

static bool read_record(struct arena *arena, struct slice text, benchmark_list *benchmarks,
                        struct error *err) {
    return benchmarks_read_json(arena, text, benchmarks, read_run, err);
}

const struct benchmark_framework GOOGLE_BENCHMARK = {
    .name = "google",
    .title = "Google Benchmark",
    .signs = (const char *const[]){"RegisterBenchmarkInternal", "benchmark_out", NULL},
    .record = record,
    .narrow = narrow,
    .read = read_record,
};
