#include "measure/benchmarks/benchmarks.h"

#include "base/table.h"
#include "base/text.h"

#include <jansson.h>
#include <math.h>

const struct benchmark_framework *const BENCHMARK_FRAMEWORKS[] = {&NVBENCH, &GOOGLE_BENCHMARK,
                                                                  &CATCH2_BENCHMARK, NULL};

const struct benchmark_framework *benchmarks_framework_named(const char *name) {
    const struct benchmark_framework *const *framework = BENCHMARK_FRAMEWORKS;
    while (*framework && !string_equal((*framework)->name, name)) {
        framework++;
    }
    return *framework;
}

/* A selector might reach only the first of those that share a name. */
static void number_namesakes(struct arena *arena, benchmark_list benchmarks) {
    struct table counts = {0};
    for (size_t i = 0; i < benchmarks.count; i++) {
        struct benchmark *benchmark = &benchmarks.items[i];
        for (size_t *count; (count = table_ensure(&counts, benchmark->id, arena, sizeof *count)) &&
                            ++*count > 1;) {
            benchmark->id = arena_format(arena, "%s #%zu", benchmark->id, *count);
            benchmark->name = arena_format(arena, "%s #%zu", benchmark->name, *count);
            benchmark->selector = NULL;
        }
    }
    table_destroy(&counts);
}

bool benchmarks_read(struct arena *arena, const struct benchmark_framework *framework,
                     struct slice text, benchmark_list *benchmarks, struct error *err) {
    *benchmarks = (benchmark_list){0};
    if (!text.length) {
        return FAIL(err, "it is empty");
    }
    if (!framework->read(arena, text_repair(arena, text), benchmarks, err)) {
        return false;
    }
    for (size_t i = 0; i < benchmarks->count; i++) {
        const struct benchmark *benchmark = &benchmarks->items[i];
        if (!benchmark->error && !(isfinite(benchmark->seconds) && benchmark->seconds >= 0)) {
            return FAIL(err, "it gives %.200s no time", benchmark->name);
        }
    }
    number_namesakes(arena, *benchmarks);
    return true;
}

/** Google Benchmark writes numbers that JSON lacks; they become null. */
static void copy_as_json(struct slice text, struct buffer *json) {
    bool is_in_string = false;
    while (text.length) {
        if (!is_in_string && (slice_take(&text, "NaN") || slice_take(&text, "-NaN") ||
                              slice_take(&text, "Infinity") || slice_take(&text, "-Infinity"))) {
            buffer_add(json, "null");
            continue;
        }
        size_t length = is_in_string && text.data[0] == '\\' && text.length > 1 ? 2 : 1;
        is_in_string ^= text.data[0] == '"';
        buffer_append(json, text.data, length);
        text = slice_from(text, length);
    }
}

bool benchmarks_read_json(struct arena *arena, struct slice text, benchmark_list *benchmarks,
                          bool (*read)(struct arena *, json_t *, benchmark_list *, struct error *),
                          struct error *err) {
    struct buffer json = {0};
    copy_as_json(text, &json);
    json_error_t fault;
    json_t *root = json_loadb(json.data, json.length, JSON_DECODE_INT_AS_REAL, &fault);
    buffer_destroy(&json);
    if (!root) {
        return FAIL(err, "it is cut short or malformed at line %d: %s", fault.line, fault.text);
    }
    json_t *items = json_object_get(root, "benchmarks");
    bool ok = json_is_array(items) || FAIL(err, "it has no list of benchmarks");
    for (size_t i = 0; ok && i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        ok = benchmarks_json_text(item, "name")[0]
                 ? read(arena, item, benchmarks, err)
                 : FAIL(err, "its benchmark number %zu has no name", i + 1);
    }
    json_decref(root);
    return ok;
}

const char *benchmarks_json_text(json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void benchmarks_add_counter(struct arena *arena, struct benchmark *benchmark,
                            struct counter counter) {
    if (isfinite(counter.value) && counter.value >= 0) {
        counter.name = arena_string(arena, counter.name);
        LIST_PUSH(arena, &benchmark->counters, counter);
    }
}
