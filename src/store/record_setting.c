#include "store/record_setting.h"

#include "base/memory.h"
#include "model/allowance.h"
#include "store/record.h"

/* A budget is keyed like the member of a result that it limits. */
static const char *const KEYS[] = {
    [METRIC_SECONDS] = "seconds",
    [METRIC_CPU_SECONDS] = "cpu_seconds",
    [METRIC_PEAK_MEMORY] = "peak_memory",
    [METRIC_GPU_SECONDS] = "gpu_seconds",
};

_Static_assert(COUNT_OF(KEYS) == ALLOWANCE_METRICS, "each limit needs its key");

static void record_allowance(struct buffer *out, const struct allowance *allowance) {
    record_key(out, "budget");
    buffer_put(out, '{');
    for (size_t metric = 0; metric < ALLOWANCE_METRICS; metric++) {
        if (allowance->limits[metric] > 0) {
            record_key(out, KEYS[metric]);
            buffer_format(out, "%.15g", allowance->limits[metric]);
        }
    }
    if (allowance->runs > 1) {
        record_whole(out, "runs", allowance->runs);
    }
    buffer_put(out, '}');
}

void record_setting(struct buffer *out, const struct result *result) {
    record_string(out, "place", result->place);
    record_string(out, "waited_for", result->waited_for);
    if (result->budget) {
        record_allowance(out, result->budget);
    }
}

void record_read_setting(struct record_reader *reader, struct result *result) {
    record_read_string(reader, "place", &result->place);
    record_read_string(reader, "waited_for", &result->waited_for);
    const json_t *object = record_member(reader, "budget");
    if (!object || !record_require(reader, json_is_object(object), "budget", "an object")) {
        return;
    }
    struct record_reader inner = record_reader_for(reader->arena, object, reader->err);
    struct allowance *allowance = ARENA_NEW(reader->arena, struct allowance, 1);
    for (size_t metric = 0; metric < ALLOWANCE_METRICS; metric++) {
        const json_t *limit = record_member(&inner, KEYS[metric]);
        record_require(&inner, !limit || json_is_number(limit), KEYS[metric], "a number");
        allowance->limits[metric] = json_number_value(limit);
    }
    record_read_count(&inner, "runs", &allowance->runs);
    result->budget = allowance;
    reader->ok = inner.ok;
}
