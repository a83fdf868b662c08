#include "drivers/bench/metric.h"

#include "base/suggest.h"
#include "base/text.h"
#include "drivers/bench/sequential.h"
#include "measure/benchmarks/benchmarks.h"

#include <strings.h>

static const struct {
    const char *word;
    const char *key; /**< As in the JSON report; it is accepted too. */
    const char *title;
} KNOWN[] = {
    [METRIC_SECONDS] = {"time", "seconds", "wall time"},
    [METRIC_CPU_SECONDS] = {"cpu", "cpu_seconds", "CPU time"},
    [METRIC_PEAK_MEMORY] = {"memory", "peak_memory", "peak memory"},
    [METRIC_GPU_SECONDS] = {"gpu", "gpu_seconds", "GPU time"},
    [METRIC_KERNEL_SECONDS] = {"kernels", "kernel_seconds", "kernel"},
    [METRIC_INSTRUCTIONS] = {"instructions", "instructions", "count of instructions"},
};

static const struct {
    const char *word;
    const char *title;
} GROUPS[] = {
    [GROUP_BENCHMARKS] = {"benchmarks", "benchmark of Google Benchmark, Catch2 or nvbench (for a "
                                        "script around one, add :google, :catch2 or :nvbench)"},
    [GROUP_VALUES] = {"values", "measurement with a direction"},
};

static struct metric_choice parse_one(struct arena *arena, const char *word) {
    for (enum metric metric = 0; metric < COUNT_OF(KNOWN); metric++) {
        if (KNOWN[metric].word && (strcasecmp(word, KNOWN[metric].word) == 0 ||
                                   strcasecmp(word, KNOWN[metric].key) == 0)) {
            return (struct metric_choice){.metric = metric, .name = KNOWN[metric].key};
        }
    }
    struct metric_choice choice = {.metric = METRIC_PRINTED};
    struct slice rest = slice_of(word);
    if (slice_take(&rest, "benchmarks:") && benchmarks_framework_named(rest.data)) {
        choice.framework = rest.data;
        word = GROUPS[GROUP_BENCHMARKS].word;
    }
    for (enum metric_group group = GROUP_BENCHMARKS; group < COUNT_OF(GROUPS); group++) {
        if (strcasecmp(word, GROUPS[group].word) == 0) {
            choice.name = GROUPS[group].word;
            choice.group = group;
            return choice;
        }
    }
    char *name = arena_string(arena, text_repair(arena, slice_of(word)).data);
    const char *better = value_cut_direction(name);
    choice.name = name;
    choice.more_is_better = string_equal(better, BETTER_HIGHER);
    choice.lacks_direction = !better || !name[0];
    return choice;
}

static bool fail_unknown(struct arena *arena, const char *word, struct error *err) {
    struct suggestion suggestion = {.typed = word};
    string_list words = {0};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        STRINGS_ADD(arena, &words, KNOWN[i].word);
    }
    STRINGS_ADD(arena, &words, GROUPS[GROUP_BENCHMARKS].word, GROUPS[GROUP_VALUES].word);
    for (size_t i = 0; i < words.count; i++) {
        suggest_offer(&suggestion, words.items[i]);
    }
    return FAIL(err,
                "--metric: \"%s\" is none of %s, nor a printed value with the direction that is "
                "better, as in NAME:higher or NAME:lower%s",
                word, strings_join(arena, words, ", "), suggest_hint(arena, &suggestion, ""));
}

static struct metric_choice *find(metric_list metrics, struct metric_choice like) {
    for (size_t i = 0; i < metrics.count; i++) {
        struct metric_choice *other = &metrics.items[i];
        if (other->metric == like.metric && other->group == like.group &&
            strcmp(other->name, like.name) == 0) {
            return other;
        }
    }
    return NULL;
}

const struct metric_choice *metrics_find_group(metric_list metrics, enum metric_group group) {
    return find(metrics,
                (struct metric_choice){METRIC_PRINTED, GROUPS[group].word, .group = group});
}

const struct metric_choice *metrics_find_printed(metric_list metrics, const char *name) {
    return find(metrics, (struct metric_choice){.metric = METRIC_PRINTED, .name = name});
}

static bool add(struct arena *arena, metric_list *metrics, struct metric_choice choice,
                struct error *err) {
    struct metric_choice *other = find(*metrics, choice);
    if (!other) {
        LIST_PUSH(arena, metrics, choice);
    } else if (other->lacks_direction || choice.framework) {
        *other = choice;
    }
    return !other || choice.lacks_direction || other->more_is_better == choice.more_is_better ||
           FAIL(err, "\"%s\" is given with both directions", choice.name);
}

/** Moves past the next item of the list, up to its comma, and returns the item. */
static const char *take_word(struct arena *arena, const char **text) {
    struct buffer word = {0};
    size_t depth = 0;
    const char *at = *text;
    for (; *at && (*at != ',' || (depth && strpbrk(at, ">)]"))); at++) {
        at += at[0] == '\\' && at[1] == ',';
        depth += strchr("<([", *at) != NULL;
        depth -= depth && strchr(">)]", *at);
        buffer_put(&word, *at);
    }
    *text = at;
    struct slice trimmed = text_trim(slice_of(buffer_finish(&word, arena)));
    return arena_copy(arena, trimmed.data, trimmed.length);
}

bool metrics_parse(struct arena *arena, const char *text, metric_list *metrics, struct error *err) {
    do {
        if (!add(arena, metrics, parse_one(arena, take_word(arena, &text)), err)) {
            return false;
        }
    } while (*text++);
    return true;
}

static bool add_value(struct arena *arena, metric_list *metrics, const struct value_pattern *value,
                      struct error *err) {
    struct metric_choice choice = {METRIC_PRINTED, value->name,
                                   string_equal(value->better, BETTER_HIGHER),
                                   .lacks_direction = !value->better};
    return add(arena, metrics, choice, err) &&
           (!find(*metrics, choice)->lacks_direction ||
            FAIL(err, "say which way \"%s\" is better, as in '%s:higher=REGEX' or '%s:lower=REGEX'",
                 value->name, value->name, value->name));
}

static bool set_threshold(struct arena *arena, metric_list metrics, struct named_threshold named,
                          struct error *err) {
    struct metric_choice *choice = find(metrics, parse_one(arena, named.metric));
    choice = choice ? choice
                    : find(metrics,
                           (struct metric_choice){.metric = METRIC_PRINTED, .name = named.metric});
    if (!choice) {
        return FAIL(err, "--threshold: \"%s\" is not among the metrics; add it to --metric",
                    named.metric);
    }
    choice->threshold = (struct own_threshold){true, named.share};
    return true;
}

bool metrics_settle(struct arena *arena, struct bench_options *options, value_patterns values,
                    struct error *err) {
    metric_list *metrics = &options->metrics;
    bool ok = metrics->count || metrics_parse(arena, "time,memory", metrics, err);
    for (size_t i = 0; ok && i < values.count; i++) {
        ok = add_value(arena, metrics, values_find(values, values.items[i].name), err) ||
             FAIL_AT(err, "--value");
    }
    for (size_t i = 0; ok && i < metrics->count; i++) {
        ok = !metrics->items[i].lacks_direction || fail_unknown(arena, metrics->items[i].name, err);
    }
    for (size_t i = 0; ok && i < options->thresholds.count; i++) {
        ok = set_threshold(arena, *metrics, options->thresholds.items[i], err);
    }
    return ok;
}

const char *metric_printed_unit(const struct metric_choice *choice, const struct result *result) {
    for (size_t i = 0; choice->metric == METRIC_PRINTED && i < result->measurements.count; i++) {
        if (strcmp(result->measurements.items[i].name, choice->name) == 0) {
            return result->measurements.items[i].unit;
        }
    }
    return NULL;
}

bool metrics_need_gpu(metric_list metrics) {
    for (size_t i = 0; i < metrics.count; i++) {
        if (metrics.items[i].metric == METRIC_GPU_SECONDS ||
            metrics.items[i].metric == METRIC_KERNEL_SECONDS) {
            return true;
        }
    }
    return false;
}

const struct metric_choice *metrics_find_count(metric_list metrics) {
    for (size_t i = 0; i < metrics.count; i++) {
        if (metrics.items[i].metric == METRIC_INSTRUCTIONS) {
            return &metrics.items[i];
        }
    }
    return NULL;
}

enum unit metric_unit(const struct metric_choice *choice) {
    return choice->metric == METRIC_PRINTED       ? UNIT_AS_PRINTED
           : choice->metric == METRIC_PEAK_MEMORY ? UNIT_BYTES
                                                  : UNIT_SECONDS;
}

bool metric_read_printed(measurement_list measurements, const char *name, double *value) {
    struct arena arena = {0};
    value_list values = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < measurements.count; i++) {
        if (strcmp(measurements.items[i].name, name) == 0) {
            struct slice text = text_trim(slice_of(measurements.items[i].value));
            ok =
                number_parse_real(arena_copy(&arena, text.data, text.length), value) && *value >= 0;
            LIST_PUSH(&arena, &values, *value);
        }
    }
    ok = ok && values.count;
    *value = ok ? sequential_median(values) : 0;
    arena_destroy(&arena);
    return ok;
}

bool metric_read(const struct metric_choice *choice, const struct result *result, double *value) {
    switch (choice->metric) {
    case METRIC_SECONDS:
        *value = number_round_seconds(result->usage.seconds);
        return result->usage.measured;
    case METRIC_CPU_SECONDS:
        *value = number_round_seconds(result->usage.cpu_seconds);
        return result->usage.measured;
    case METRIC_PEAK_MEMORY:
        *value = (double)result->usage.peak_memory;
        return *value > 0;
    case METRIC_GPU_SECONDS:
        *value = gpu_to_seconds(gpu_nanoseconds(&result->gpu));
        return result->gpu.profiler != NULL;
    case METRIC_KERNEL_SECONDS:
        *value = gpu_to_seconds(result->gpu.nanoseconds[GPU_KERNEL]);
        return result->gpu.kernels.count > 0;
    case METRIC_INSTRUCTIONS: /* It has runs of its own; see profiling.h. */
        return false;
    default:
        return !choice->group && metric_read_printed(result->measurements, choice->name, value);
    }
}

const char *metric_absence(struct arena *arena, const struct metric_choice *choice) {
    return choice->group ? arena_format(arena, "no %s", GROUPS[choice->group].title)
           : choice->metric == METRIC_PRINTED
               ? arena_format(arena, "no measurement \"%s\" that is a number from 0 up",
                              choice->name)
               : arena_format(arena, "no %s", KNOWN[choice->metric].title);
}
