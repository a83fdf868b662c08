#include "report/html/past.h"

#include "base/escape.h"
#include "model/run_kind.h"
#include "model/test.h"
#include "model/value.h"
#include "report/drift.h"
#include "report/html/source.h"
#include "store/earlier.h"
#include "store/load.h"
#include "store/record.h"
#include "store/store.h"

#include <math.h>

enum {
    /* A test's history is shorter in a large run, so that the page holds about so many results. */
    HISTORY_OF_ALL = 100000,
    LEAST_DEPTH = 2,
    MOST_DEPTH = 40,
    MOST_VALUES = 100000,
    LONGEST_VALUE = 256,
    /* Drift is sought in as many of the last runs as hold about so many results. */
    DRIFT_OF_ALL = 500000,
};

/** As much of a result as it takes to compare it. */
struct html_outcome {
    enum status status;
    int exit_code;
    int signal;
    struct cause cause;
    const char *reason;
    struct usage usage;
    uint64_t gpu_nanoseconds;
    bool is_batched;
    measurement_list measurements;
};

/* Text is kept too, since a number that has become "nan" has moved. */
static measurement_list copy_measurements(struct arena *arena, measurement_list all) {
    measurement_list copies = {0};
    for (size_t i = 0; i < all.count; i++) {
        const struct measurement *one = &all.items[i];
        const char *value = strlen(one->value) > LONGEST_VALUE ? "a long text" : one->value;
        LIST_PUSH(arena, &copies,
                  (struct measurement){.name = arena_string(arena, one->name),
                                       .type = arena_string(arena, one->type),
                                       .value = arena_string(arena, value)});
    }
    return copies;
}

void html_past_observe(struct html_past *past, const struct event *event) {
    while (past->outcomes.count < event->run->tests.count) {
        LIST_PUSH(&past->arena, &past->outcomes, (struct html_outcome){.status = STATUS_NOT_RUN});
    }
    if (event->kind == EVENT_RESULT) {
        const struct result *result = event->result;
        html_findings_add(&past->findings, event->run, result);
        past->outcomes.items[result->position] = (struct html_outcome){
            result->status,
            result->exit_code,
            result->signal,
            cause_copy(&past->arena, result->cause),
            result->reason ? arena_string(&past->arena, result->reason) : NULL,
            result->usage,
            gpu_nanoseconds(&result->gpu),
            result->is_batched,
            copy_measurements(&past->arena, result->measurements)};
    }
}

static void add_moved(struct arena *arena, struct buffer *json, const struct result *old,
                      const struct result *new) {
    measurement_list marked = change_mark_moved(arena, old, new);
    size_t moved = 0;
    for (size_t i = 0; i < marked.count; i++) {
        if (marked.items[i].before) {
            buffer_add(json, moved++ ? ",{" : ", \"moved\": [{");
            record_fields(json, measurement_fields, &marked.items[i], RECORD_NAMES);
            buffer_put(json, '}');
        }
    }
    buffer_add(json, moved ? "]" : "");
}

static void add_old_result(struct arena *arena, struct buffer *json, const struct result *old,
                           const struct html_outcome *outcome) {
    struct result new = {.status = outcome->status,
                         .exit_code = outcome->exit_code,
                         .signal = outcome->signal,
                         .cause = outcome->cause,
                         .reason = outcome->reason,
                         .usage = outcome->usage,
                         .is_batched = outcome->is_batched,
                         .measurements = outcome->measurements,
                         .gpu.nanoseconds[GPU_KERNEL] = outcome->gpu_nanoseconds};
    record_string(json, "change", change_name(change_between(old, &new)));
    if (!old) {
        return;
    }
    record_string(json, "status", status_name(old->status));
    record_string(json, "reason", old->reason);
    add_moved(arena, json, old, &new);
    if (old->usage.measured && old->is_batched == new.is_batched) {
        record_seconds(json, "seconds", old->usage.seconds);
    }
    if (old->usage.peak_memory) {
        record_whole(json, "peak_memory", old->usage.peak_memory);
    }
    if (compare_gpu_time_differs((struct pair){old, &new})) {
        record_seconds(json, "gpu_seconds", gpu_to_seconds(gpu_nanoseconds(&old->gpu)));
        record_flag(json, "gpu_time_differs", true);
    }
    if (compare_time_differs((struct pair){old, &new})) {
        record_flag(json, "time_differs", true);
    }
    if (compare_memory_differs((struct pair){old, &new})) {
        record_flag(json, "memory_differs", true);
    }
}

static void add_old_run(struct html_past *past, const struct run *run, const struct recording *old,
                        struct buffer *json) {
    const size_t *matches = compare_match(&past->arena, run->tests, old->run.tests);
    record_string(json, "id", old->run.id);
    record_string(json, "name", old->run.name);
    record_string(json, "started", old->run.started);
    record_string(json, "commit", old->run.commit);
    record_flag(json, "dirty", old->run.dirty);
    record_whole(json, "jobs", old->run.jobs);
    if (!run->baseline && earlier_chose_alike(&old->run, run)) {
        record_strings(json, "missing",
                       compare_unmatched(&past->arena, matches, run->tests.count, old->run.tests));
    }
    buffer_add(json, ", \"tests\": [");
    for (size_t i = 0; i < run->tests.count; i++) {
        buffer_add(json, i ? ",\n{" : "\n{");
        add_old_result(&past->arena, json,
                       matches[i] == COMPARE_UNMATCHED ? NULL
                                                       : old->tests.items[matches[i]]->result,
                       &past->outcomes.items[i]);
        buffer_put(json, '}');
    }
    buffer_put(json, ']');
}

static bool load_baseline(const char *store, const struct run *run, struct recording *found,
                          struct error *err) {
    if (!load_run(store, run->baseline, found, err)) {
        return false;
    }
    bool is_later = found->run.id && run->id && store_looks_like_id(found->run.id) &&
                    store_looks_like_id(run->id) && strcmp(found->run.id, run->id) >= 0;
    return !is_later || FAIL(err, "%s has been replaced since", run->baseline);
}

static void add_reference(struct html_past *past, const struct report_context *context,
                          const struct run *run, struct buffer *json) {
    struct recording found = {0};
    const struct recording *old = NULL;
    struct error err;
    buffer_add(json, ",\n\"reference\": {");
    if (context->old) {
        record_string(json, "kind", "compare");
        old = context->old;
    } else if (run->baseline) {
        record_string(json, "kind", "baseline");
        if (context->baseline && context->baseline->tests.count) {
            old = context->baseline;
        } else if (load_baseline(context->store, run, &found, &err)) {
            old = &found;
        } else {
            record_string(json, "id", run->baseline);
            record_string(json, "trouble", err.message);
        }
    } else if (run->tests.count && earlier_find_run(context->store, run, &found)) {
        record_string(json, "kind", "previous");
        old = &found;
    }
    if (old) {
        add_old_run(past, run, old, json);
    }
    buffer_put(json, '}');
    html_source_write(&past->findings, run, old ? &old->run : NULL, json);
    recording_destroy(&found);
}

/** Writes rows of [test, run, status, seconds, memory, GPU nanoseconds], where a test is the first
 * position that has its key, and a run is an index into `runs`. */
struct past_writer {
    struct arena *arena;
    const struct html_past *past;
    struct table positions; /**< By key. */
    struct table numbers;   /**< Of the runs, by id. */
    const char *newest;     /**< Of those ids. */
    struct buffer runs;
    struct buffer rows;
    struct buffer values; /**< Rows of [test, run, name, value]. */
    size_t value_count;
    const size_t *last_position; /**< With `last_run`, the result that was just written. */
    size_t last_run;
};

static size_t *keep_number(struct arena *arena, size_t number) {
    size_t *kept = ARENA_NEW(arena, size_t, 1);
    *kept = number;
    return kept;
}

static size_t number_run(struct past_writer *writer, const struct history_row *result) {
    size_t *number = table_get(&writer->numbers, result->id);
    if (!number) {
        struct buffer *runs = &writer->runs;
        number = keep_number(writer->arena, writer->numbers.count);
        const char *id = arena_string(writer->arena, result->id);
        table_put(&writer->numbers, id, number);
        writer->newest = writer->newest && strcmp(writer->newest, id) > 0 ? writer->newest : id;
        buffer_add(runs, runs->length ? ",\n{" : "\n{");
        record_string(runs, "id", result->id);
        record_string(runs, "started", result->started);
        record_string(runs, "commit", result->commit);
        record_flag(runs, "dirty", result->dirty);
        buffer_put(runs, '}');
    }
    return *number;
}

static void add_value(struct past_writer *writer, size_t position,
                      const struct history_row *result) {
    struct buffer *values = &writer->values;
    if (result->value_name && isfinite(result->value) && writer->value_count++ < MOST_VALUES) {
        buffer_format(values, "%s[%zu,%zu,", values->length ? ",\n" : "\n", position,
                      number_run(writer, result));
        escape_json(values, slice_of(result->value_name));
        buffer_format(values, ",%.9g]", result->value);
    }
}

static void take_result(void *context, const struct history_row *result) {
    struct past_writer *writer = context;
    struct buffer *rows = &writer->rows;
    const size_t *position = table_get(&writer->positions, result->key);
    if (!position) {
        return;
    }
    add_value(writer, *position, result);
    if (position == writer->last_position && number_run(writer, result) == writer->last_run) {
        return;
    }
    writer->last_position = position;
    writer->last_run = number_run(writer, result);
    buffer_format(rows, "%s[%zu,%zu,\"%s\"", rows->length ? ",\n" : "\n", *position,
                  number_run(writer, result), status_name(result->status));
    /* A time from a batch is not drawn beside one that includes the program's start. */
    bool is_like = result->is_batched == writer->past->outcomes.items[*position].is_batched;
    if (result->usage.measured && is_like) {
        buffer_put(rows, ',');
        number_add_seconds(rows, result->usage.seconds);
        buffer_put(rows, ',');
        buffer_add_unsigned(rows, result->usage.peak_memory);
    }
    if (result->usage.measured && is_like && result->gpu_nanoseconds) {
        buffer_put(rows, ',');
        buffer_add_unsigned(rows, result->gpu_nanoseconds);
    }
    buffer_put(rows, ']');
}

static void restart(void *context) {
    struct past_writer *writer = context;
    table_destroy(&writer->numbers);
    writer->numbers = (struct table){0};
    writer->runs.length = 0;
    writer->rows.length = 0;
    writer->values.length = 0;
    writer->value_count = 0;
    writer->last_position = NULL;
}

static int depth_for(size_t tests) {
    size_t depth = HISTORY_OF_ALL / tests;
    return depth < LEAST_DEPTH ? LEAST_DEPTH : depth > MOST_DEPTH ? MOST_DEPTH : (int)depth;
}

/* A run is not in the index while it writes its page, so no page counts its own run. */
static void add_drift(struct arena *arena, const char *store, const struct run *run,
                      const char *newest, struct buffer *json) {
    struct run last = *run;
    last.id = newest;
    struct drift_search search = {.arena = arena,
                                  .most_runs = (int)(DRIFT_OF_ALL / run->tests.count) + 1};
    struct error err;
    buffer_add(json, ",\n\"drift\": {");
    if (drift_search(&search, store, &last, &err)) {
        drift_write_json(&search, json);
    } else {
        record_string(json, "trouble", err.message);
    }
    buffer_put(json, '}');
}

static void add_history(struct html_past *past, const struct report_context *context,
                        const struct run *run, struct buffer *json) {
    struct arena *arena = &past->arena;
    struct past_writer writer = {.arena = arena, .past = past};
    for (size_t i = run->tests.count; i-- > 0;) {
        const char *id = run->tests.items[i];
        size_t length = test_stable_id(id).length;
        table_put(&writer.positions, id[length] ? arena_copy(arena, id, length) : id,
                  keep_number(arena, i));
    }
    struct index_question question = {.take = take_result, .restart = restart, .context = &writer};
    struct error err;
    buffer_add(json, ",\n\"history\": {");
    if (earlier_results(context->store, run, depth_for(run->tests.count), question, &err)) {
        buffer_format(json, "\"runs\": [%s],\n\"rows\": [", buffer_string(&writer.runs));
        buffer_add(json, buffer_string(&writer.rows));
        buffer_add(json, "],\n\"values\": [");
        buffer_add(json, buffer_string(&writer.values));
        buffer_put(json, ']');
        record_flag(json, "lacks_values", writer.value_count > MOST_VALUES);
    } else {
        record_string(json, "trouble", err.message);
    }
    buffer_put(json, '}');
    if (writer.newest) {
        add_drift(arena, context->store, run, writer.newest, json);
    }
    buffer_destroy(&writer.values);
    table_destroy(&writer.positions);
    table_destroy(&writer.numbers);
    buffer_destroy(&writer.runs);
    buffer_destroy(&writer.rows);
}

void html_past_write(struct html_past *past, const struct report_context *context,
                     const struct run *run, struct buffer *json) {
    add_reference(past, context, run, json);
    if (run->tests.count && run_kind(run)->has_verdicts) {
        add_history(past, context, run, json);
    }
}
