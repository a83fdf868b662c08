#include "store/record_bench.h"

#include "store/record.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const SIDE_KEYS[SIDES] = {"old", "new"};
static const char *const ONLY_KEYS[SIDES] = {"only_old", "only_new"};
static const char *const SAMPLE_KEYS[SIDES] = {"old_samples", "new_samples"};
static const char *const UNITS[] = {[UNIT_SECONDS] = "seconds", [UNIT_BYTES] = "bytes"};

/* Briefly, if that reads back as the same number. */
static void add_real(struct buffer *out, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    buffer_format(out, "%.*g", strtod(text, NULL) == value ? 15 : 17, value);
}

static void record_real(struct buffer *out, const char *key, double value) {
    record_key(out, key);
    add_real(out, value);
}

static bool is_amount(const json_t *value) {
    return json_is_number(value) && json_number_value(value) >= 0;
}

static double read_real(struct record_reader *reader, const char *key) {
    const json_t *found = record_member(reader, key);
    return record_require(reader, is_amount(found), key, "a number from 0 up")
               ? json_number_value(found)
               : 0;
}

static const char *read_text(struct record_reader *reader, const char *key) {
    const char *text = NULL;
    record_read_string(reader, key, &text);
    return record_require(reader, text != NULL, key, "given") ? text : "";
}

void record_bench(struct buffer *out, const struct bench *bench) {
    if (!bench) {
        return;
    }
    record_key(out, "bench");
    buffer_put(out, '{');
    for (enum side side = 0; side < SIDES; side++) {
        record_string(out, SIDE_KEYS[side], bench->sides[side]);
        record_strings(out, ONLY_KEYS[side], bench->only_in[side]);
    }
    record_real(out, "threshold", bench->threshold);
    record_whole(out, "max_pairs", bench->max_pairs);
    if (bench->max_seconds > 0) {
        record_real(out, "max_seconds", bench->max_seconds);
    }
    record_whole(out, "inconclusive_exit", bench->inconclusive_exit);
    buffer_put(out, '}');
}

const struct bench *record_read_bench(struct record_reader *reader) {
    const json_t *object = record_member(reader, "bench");
    if (!object || !record_require(reader, json_is_object(object), "bench", "an object")) {
        return NULL;
    }
    struct record_reader inner = record_reader_for(reader->arena, object, reader->err);
    struct bench *bench = ARENA_NEW(reader->arena, struct bench, 1);
    for (enum side side = 0; side < SIDES; side++) {
        bench->sides[side] = read_text(&inner, SIDE_KEYS[side]);
        record_read_strings(&inner, ONLY_KEYS[side], &bench->only_in[side]);
    }
    bench->threshold = read_real(&inner, "threshold");
    record_read_count(&inner, "max_pairs", &bench->max_pairs);
    record_read_seconds(&inner, "max_seconds", &bench->max_seconds);
    record_read_count(&inner, "inconclusive_exit", &bench->inconclusive_exit);
    reader->ok = record_require(&inner, bench->inconclusive_exit <= 255, "inconclusive_exit",
                                "an exit code");
    return bench;
}

static void record_estimate(struct buffer *out, const struct estimate *estimate) {
    record_string(out, "verdict", trend_name(estimate->trend));
    record_real(out, "ratio", estimate->ratio);
    if (estimate->bounded) {
        record_real(out, "low", estimate->low);
        record_real(out, "high", estimate->high);
    }
    if (estimate->pairs_needed) {
        record_whole(out, "pairs_needed", estimate->pairs_needed);
    }
}

static void read_estimate(struct record_reader *reader, struct estimate *estimate) {
    const char *verdict = read_text(reader, "verdict");
    while (estimate->trend < TREND_SAME && strcmp(verdict, trend_name(estimate->trend)) != 0) {
        estimate->trend++;
    }
    record_require(reader, strcmp(verdict, trend_name(estimate->trend)) == 0, "verdict",
                   "slower, faster, same or inconclusive");
    estimate->ratio = read_real(reader, "ratio");
    estimate->bounded = record_member(reader, "low") != NULL;
    if (estimate->bounded) {
        estimate->low = read_real(reader, "low");
        estimate->high = read_real(reader, "high");
    }
    record_read_count(reader, "pairs_needed", &estimate->pairs_needed);
}

static void record_kernels(struct buffer *out, kernel_changes kernels) {
    for (size_t i = 0; i < kernels.count; i++) {
        buffer_add(out, i ? ", {" : ", \"kernels\": [{");
        record_string(out, "name", kernels.items[i].name);
        for (enum side side = 0; side < SIDES; side++) {
            record_real(out, SIDE_KEYS[side], kernels.items[i].seconds[side]);
        }
        buffer_add(out, i + 1 < kernels.count ? "}" : "}]");
    }
}

static void read_kernels(struct record_reader *reader, kernel_changes *kernels) {
    const json_t *array = record_member(reader, "kernels");
    for (size_t i = 0; reader->ok && i < json_array_size(array); i++) {
        struct record_reader inner =
            record_reader_for(reader->arena, json_array_get(array, i), reader->err);
        struct kernel_change change = {.name = read_text(&inner, "name")};
        for (enum side side = 0; side < SIDES; side++) {
            change.seconds[side] = read_real(&inner, SIDE_KEYS[side]);
        }
        LIST_PUSH(reader->arena, kernels, change);
        reader->ok = inner.ok;
    }
}

static void record_samples(struct buffer *out, const char *key, value_list samples) {
    record_key(out, key);
    buffer_put(out, '[');
    for (size_t i = 0; i < samples.count; i++) {
        buffer_add(out, i ? ", " : "");
        add_real(out, samples.items[i]);
    }
    buffer_put(out, ']');
}

static void read_samples(struct record_reader *reader, const char *key, value_list *samples) {
    const json_t *array = record_member(reader, key);
    bool fits = json_array_size(array) > 0;
    for (size_t i = 0; fits && i < json_array_size(array); i++) {
        fits = is_amount(json_array_get(array, i));
        LIST_PUSH(reader->arena, samples, json_number_value(json_array_get(array, i)));
    }
    record_require(reader, fits, key, "an array of numbers from 0 up");
}

void record_comparison(struct buffer *out, const struct comparison *comparison) {
    record_string(out, "id", comparison->id);
    record_string(out, "metric", comparison->metric);
    record_estimate(out, &comparison->estimate);
    record_whole(out, "pairs", comparison->samples[SIDE_OLD].count);
    record_string(out, "unit", UNITS[comparison->unit]);
    record_string(out, "better", comparison->more_is_better ? "higher" : "lower");
    for (enum side side = 0; side < SIDES; side++) {
        record_real(out, SIDE_KEYS[side], comparison->medians[side]);
    }
    record_kernels(out, comparison->kernels);
    for (enum side side = 0; side < SIDES; side++) {
        record_samples(out, SAMPLE_KEYS[side], comparison->samples[side]);
    }
}

static bool says(const struct record_reader *reader, const char *key, const char *word) {
    const char *text = json_string_value(record_member(reader, key));
    return text && strcmp(text, word) == 0;
}

const struct comparison *record_read_comparison(struct record_reader *reader) {
    struct comparison *comparison = ARENA_NEW(reader->arena, struct comparison, 1);
    comparison->id = read_text(reader, "id");
    comparison->metric = read_text(reader, "metric");
    read_estimate(reader, &comparison->estimate);
    comparison->unit = says(reader, "unit", UNITS[UNIT_SECONDS]) ? UNIT_SECONDS
                       : says(reader, "unit", UNITS[UNIT_BYTES]) ? UNIT_BYTES
                                                                 : UNIT_AS_PRINTED;
    comparison->more_is_better = says(reader, "better", "higher");
    read_kernels(reader, &comparison->kernels);
    for (enum side side = 0; side < SIDES; side++) {
        comparison->medians[side] = read_real(reader, SIDE_KEYS[side]);
        read_samples(reader, SAMPLE_KEYS[side], &comparison->samples[side]);
    }
    return comparison;
}
