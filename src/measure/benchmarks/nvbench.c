/* nvbench, by its JSON. Each state of a benchmark, on each device, is a benchmark here. */
#include "base/number.h"
#include "base/text.h"
#include "measure/benchmarks/benchmarks.h"
#include "model/value.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>

static string_list record(struct arena *arena, string_list command, const char *path) {
    string_list words = {0};
    strings_extend(arena, &words, command);
    return STRINGS_ADD(arena, &words, "--json", path);
}

/* Each --benchmark adds to those before it, and owns the options that follow it. */
static void narrow(struct arena *arena, string_list *command, string_list selectors) {
    if (strings_contain(*command, "-b") || strings_contain(*command, "--benchmark")) {
        return;
    }
    for (size_t i = 0; i < selectors.count; i++) {
        STRINGS_ADD(arena, command, "--benchmark", selectors.items[i]);
    }
}

/* Its numbers are written as strings. */
static double value_of(json_t *summary) {
    json_t *data = json_object_get(summary, "data");
    double value = 0;
    for (size_t i = 0; i < json_array_size(data); i++) {
        json_t *item = json_array_get(data, i);
        if (string_equal(benchmarks_json_text(item, "name"), "value") &&
            number_parse_real(benchmarks_json_text(item, "value"), &value)) {
            return value;
        }
    }
    return NAN;
}

static double find_value(json_t *summaries, const char *tag) {
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        if (string_equal(benchmarks_json_text(json_array_get(summaries, i), "tag"), tag)) {
            return value_of(json_array_get(summaries, i));
        }
    }
    return NAN;
}

#define BATCH_TIME "nv/batch/time/gpu/mean"

/* Most of nvbench's own summaries tell of the measuring, and not of the code. */
static void read_counter(struct arena *arena, json_t *summary, struct benchmark *benchmark) {
    static const struct hint {
        const char *name;
        const char *unit;
        const char *better;
    } hints[] = {{"duration", "s", BETTER_LOWER},
                 {"item_rate", "items/s", BETTER_HIGHER},
                 {"byte_rate", "B/s", BETTER_HIGHER},
                 {"bytes", "B", NULL}};
    const char *tag = benchmarks_json_text(summary, "tag");
    const struct hint *hint = ROW_NAMED(hints, benchmarks_json_text(summary, "hint"));
    bool is_rate = hint && string_equal(hint->better, BETTER_HIGHER);
    if (tag[0] && (!text_starts_with(tag, "nv/") || is_rate || string_equal(tag, BATCH_TIME))) {
        benchmarks_add_counter(arena, benchmark,
                               (struct counter){tag, value_of(summary), hint ? hint->unit : NULL,
                                                hint ? hint->better : NULL, false});
    }
}

static void read_summaries(struct arena *arena, json_t *summaries, struct benchmark *benchmark) {
    string_list times = STRINGS("nv/cold/time/gpu/mean", "nv/cpu_only/time/cpu/mean", BATCH_TIME);
    benchmark->seconds = NAN;
    for (size_t i = 0; i < times.count && isnan(benchmark->seconds); i++) {
        benchmark->seconds = find_value(summaries, times.items[i]);
    }
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        read_counter(arena, json_array_get(summaries, i), benchmark);
    }
}

static bool read_states(struct arena *arena, json_t *item, benchmark_list *benchmarks,
                        struct error *err) {
    const char *family = arena_string(arena, benchmarks_json_text(item, "name"));
    json_t *states = json_object_get(item, "states");
    if (!states) {
        return FAIL(err, "it gives %.200s no states", family);
    }
    for (size_t i = 0; i < json_array_size(states); i++) {
        json_t *state = json_array_get(states, i);
        const char *axes = benchmarks_json_text(state, "name");
        const char *name = axes[0] ? arena_format(arena, "%s %s", family, axes) : family;
        /* A number would be taken for an index. */
        struct benchmark benchmark = {
            name, name, .selector = isdigit((unsigned char)family[0]) ? NULL : family};
        /* nvbench skips a state that has thrown, and exits with 0. */
        const char *error =
            text_after(benchmarks_json_text(state, "skip_reason"), "Unexpected error: ");
        if (error) {
            benchmark.error = arena_string(arena, error);
        } else if (json_is_true(json_object_get(state, "is_skipped"))) {
            continue;
        } else {
            read_summaries(arena, json_object_get(state, "summaries"), &benchmark);
        }
        LIST_PUSH(arena, benchmarks, benchmark);
    }
    return true;
}

static bool read_record(struct arena *arena, struct slice text, benchmark_list *benchmarks,
                        struct error *err) {
    return benchmarks_read_json(arena, text, benchmarks, read_states, err);
}

const struct benchmark_framework NVBENCH = {
    .name = "nvbench",
    .title = "nvbench",
    .signs = (const char *const[]){"N7nvbench", "--jsonbin", NULL},
    .record = record,
    .narrow = narrow,
    .read = read_record,
};
