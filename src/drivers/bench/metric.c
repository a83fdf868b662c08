#include "drivers/bench/metric.h"

#include "base/suggest.h"
#include "base/text.h"
#include "drivers/bench/sequential.h"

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
};

static bool parse_one(struct arena *arena, const char *word, struct metric_choice *choice,
                      struct error *err) {
    struct suggestion suggestion = {.typed = word};
    for (enum metric metric = 0; metric < COUNT_OF(KNOWN); metric++) {
        if (strcasecmp(word, KNOWN[metric].word) == 0 || strcasecmp(word, KNOWN[metric].key) == 0) {
            *choice = (struct metric_choice){metric, KNOWN[metric].key, false};
            return true;
        }
        suggest_offer(&suggestion, KNOWN[metric].word);
    }
    const char *colon = strrchr(word, ':');
    bool higher = colon && strcasecmp(colon, ":higher") == 0;
    if (colon && colon != word && (higher || strcasecmp(colon, ":lower") == 0)) {
        const char *name = arena_copy(arena, word, (size_t)(colon - word));
        *choice =
            (struct metric_choice){METRIC_PRINTED, text_repair(arena, slice_of(name)).data, higher};
        return true;
    }
    return FAIL(err,
                "\"%s\" is not time, memory, cpu, gpu or kernels, nor a printed value with the "
                "direction that is better, as in NAME:higher or NAME:lower%s",
                word, suggest_hint(arena, &suggestion, ""));
}

static bool add(struct arena *arena, metric_list *metrics, struct metric_choice choice,
                struct error *err) {
    for (size_t i = 0; i < metrics->count; i++) {
        const struct metric_choice *other = &metrics->items[i];
        if (other->metric == choice.metric && strcmp(other->name, choice.name) == 0) {
            return other->more_is_better == choice.more_is_better ||
                   FAIL(err, "\"%s\" is given with both directions", choice.name);
        }
    }
    LIST_PUSH(arena, metrics, choice);
    return true;
}

bool metrics_parse(struct arena *arena, const char *text, metric_list *metrics, struct error *err) {
    do {
        size_t length = strcspn(text, ",");
        struct slice word = text_trim((struct slice){text, length});
        struct metric_choice choice;
        if (!parse_one(arena, arena_copy(arena, word.data, word.length), &choice, err) ||
            !add(arena, metrics, choice, err)) {
            return false;
        }
        text += length;
    } while (*text++);
    return true;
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

enum unit metric_unit(const struct metric_choice *choice) {
    return choice->metric == METRIC_PRINTED       ? UNIT_AS_PRINTED
           : choice->metric == METRIC_PEAK_MEMORY ? UNIT_BYTES
                                                  : UNIT_SECONDS;
}

/* A value that is printed several times counts by its median. */
static bool read_printed(measurement_list measurements, const char *name, double *value) {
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
    default:
        return read_printed(result->measurements, choice->name, value);
    }
}

const char *metric_absence(struct arena *arena, const struct metric_choice *choice) {
    return choice->metric == METRIC_PRINTED
               ? arena_format(arena, "no measurement \"%s\" that is a number from 0 up",
                              choice->name)
               : arena_format(arena, "no %s", KNOWN[choice->metric].title);
}
