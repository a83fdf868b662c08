#include "store/record_reader.h"

#include "base/path.h"
#include "base/signal_name.h"
#include "model/change.h"
#include "store/record_extras.h"
#include "store/record_gpu.h"
#include "store/record_stage.h"

#include <limits.h>

struct record_reader record_reader_for(struct arena *arena, const json_t *object,
                                       struct error *err) {
    return (struct record_reader){.arena = arena,
                                  .object = object,
                                  .err = err,
                                  .ok = json_is_object(object) ||
                                        FAIL(err, "expected a JSON object")};
}

json_t *record_parse(struct slice text, json_error_t *syntax) {
    return json_loadb(text.data, text.length, JSON_ALLOW_NUL, syntax);
}

const json_t *record_member(const struct record_reader *reader, const char *key) {
    const json_t *value = reader->ok ? json_object_get(reader->object, key) : NULL;
    return json_is_null(value) ? NULL : value;
}

bool record_require(struct record_reader *reader, bool holds, const char *key, const char *kind) {
    reader->ok = reader->ok && (holds || FAIL(reader->err, "\"%s\" must be %s", key, kind));
    return reader->ok;
}

static bool is_text(const json_t *value) {
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

void record_read_string(struct record_reader *reader, const char *key, const char **value) {
    const json_t *found = record_member(reader, key);
    if (found && record_require(reader, is_text(found), key, "a string")) {
        *value = arena_string(reader->arena, json_string_value(found));
    }
}

void record_read_strings(struct record_reader *reader, const char *key, string_list *values) {
    const json_t *found = record_member(reader, key);
    if (!found || !record_require(reader, json_is_array(found), key, "an array of strings")) {
        return;
    }
    *values = (string_list){0};
    for (size_t i = 0; i < json_array_size(found); i++) {
        const json_t *item = json_array_get(found, i);
        if (record_require(reader, is_text(item), key, "an array of strings")) {
            LIST_PUSH(reader->arena, values, arena_string(reader->arena, json_string_value(item)));
        }
    }
}

/** Returns whether the member is there, and fit. */
static bool read_number(struct record_reader *reader, const char *key, double most, double *value) {
    const json_t *found = record_member(reader, key);
    double number = json_is_number(found) ? json_number_value(found) : -1;
    if (!found || !record_require(reader, number >= 0 && number <= most, key,
                                  "a number, not negative and not huge")) {
        return false;
    }
    *value = number;
    return true;
}

static uint64_t read_whole(struct record_reader *reader, const char *key, double most,
                           uint64_t otherwise) {
    double number = 0;
    if (!read_number(reader, key, most, &number)) {
        return otherwise;
    }
    const json_t *found = record_member(reader, key);
    return json_is_integer(found) ? (uint64_t)json_integer_value(found) : (uint64_t)number;
}

void record_read_count(struct record_reader *reader, const char *key, size_t *value) {
    *value = (size_t)read_whole(reader, key, INT_MAX, *value);
}

void record_read_seconds(struct record_reader *reader, const char *key, double *value) {
    read_number(reader, key, 1e12, value);
}

static bool read_flag(struct record_reader *reader, const char *key, bool otherwise) {
    const json_t *found = record_member(reader, key);
    return found && record_require(reader, json_is_boolean(found), key, "true or false")
               ? json_is_true(found)
               : otherwise;
}

void record_read_flag(struct record_reader *reader, const char *key, bool *value) {
    *value = read_flag(reader, key, *value);
}

void record_read_whole(struct record_reader *reader, const char *key, uint64_t *value) {
    *value = read_whole(reader, key, 0x1p62, *value);
}

const char *record_read_path(const struct record_reader *reader, const char *written) {
    return written && reader->folder ? path_join(reader->arena, reader->folder, path_name(written))
                                     : written;
}

static int read_signal(struct record_reader *reader) {
    const json_t *found = record_member(reader, "signal");
    int number = is_text(found) ? signal_name_parse(json_string_value(found)) : 0;
    record_require(reader, !found || number, "signal", "the name of a signal");
    return number;
}

void record_read_format(struct record_reader *reader) {
    uint64_t format = read_whole(reader, "format", 0x1p63, 0);
    record_require(reader, format > 0, "format", "given; is this a file that tare wrote?");
    reader->ok =
        reader->ok &&
        (format <= RECORD_FORMAT ||
         FAIL(reader->err,
              "it has format %ju, and this tare reads only up to format %d; use a newer tare",
              (uintmax_t)format, RECORD_FORMAT));
}

void record_read_run_start(struct record_reader *reader, struct run *run) {
    record_read_string(reader, "id", &run->id);
    record_read_string(reader, "name", &run->name);
    record_read_string(reader, "started", &run->started);
    record_read_string(reader, "host", &run->host);
    record_read_string(reader, "commit", &run->commit);
    record_read_string(reader, "branch", &run->branch);
    run->dirty = read_flag(reader, "dirty", false);
    record_read_string(reader, "cwd", &run->cwd);
    record_read_strings(reader, "command", &run->command);
    record_read_strings(reader, "suites", &run->suites);
    record_read_string(reader, "shard", &run->shard);
    record_read_string(reader, "shard_of", &run->shard_of);
    record_read_strings(reader, "selection", &run->selection);
    run->jobs = (unsigned)read_whole(reader, "jobs", INT_MAX, 0);
    run->shuffled = record_member(reader, "seed") != NULL;
    run->seed = read_whole(reader, "seed", 0x1p63, 0);
    record_read_string(reader, "baseline", &run->baseline);
    record_read_strings(reader, "missing", &run->missing);
    run->fail_on_missing = read_flag(reader, "fail_on_missing", false);
    record_read_string(reader, "checker", &run->checker);
    run->build = record_read_build(reader);
}

void record_read_run_end(struct record_reader *reader, struct run *run) {
    record_read_seconds(reader, "seconds", &run->seconds);
    run->incomplete = !read_flag(reader, "complete", true);
    run->signal = read_signal(reader);
    run->suggested_jobs = (unsigned)read_whole(reader, "suggested_jobs", INT_MAX, 0);
    record_read_seconds(reader, "seconds_to_save", &run->seconds_to_save);
    record_read_strings(reader, "losses", &run->losses);
    record_read_strings(reader, "problems", &run->problems);
}

static void read_verdict(struct record_reader *reader, struct result *result) {
    record_require(
        reader, status_parse(json_string_value(record_member(reader, "status")), &result->status),
        "status", "pass, xfail, flaky, skip, fail, timeout, error or not_run");
    const char *change = json_string_value(record_member(reader, "change"));
    for (enum change known = CHANGE_NONE + 1; change && known < CHANGE_COUNT; known++) {
        result->change = strcmp(change, change_name(known)) == 0 ? known : result->change;
    }
    record_read_string(reader, "reason", &result->reason);
    result->exited = record_member(reader, "exit_code") != NULL;
    result->exit_code = (int)read_whole(reader, "exit_code", INT_MAX, 0);
    result->signal = read_signal(reader);
}

static void read_output(struct record_reader *reader, struct result *result) {
    const json_t *output = record_member(reader, "output");
    if (output && record_require(reader, json_is_string(output), "output", "a string")) {
        result->output.length = json_string_length(output);
        result->output.data =
            arena_copy(reader->arena, json_string_value(output), result->output.length);
    }
    result->output_bytes = read_whole(reader, "output_bytes", 0x1p63, result->output.length);
    result->output_cut = read_flag(reader, "output_cut", false);
    record_read_string(reader, "output_file", &result->output_file);
    result->output_file = record_read_path(reader, result->output_file);
    record_read_strings(reader, "labels", &result->labels);
    record_read_strings(reader, "command", &result->command);
    record_read_string(reader, "cwd", &result->cwd);
    record_read_extras(reader, result);
    record_read_string(reader, "rerun", &result->rerun);
    record_read_strings(reader, "leftovers", &result->leftovers);
}

void record_read_result(struct record_reader *reader, bool with_output, struct result *result) {
    *result = (struct result){0};
    record_read_string(reader, "id", &result->id);
    record_require(reader, result->id != NULL, "id", "given");
    read_verdict(reader, result);
    result->usage.measured = read_number(reader, "seconds", 1e12, &result->usage.seconds);
    record_read_seconds(reader, "cpu_seconds", &result->usage.cpu_seconds);
    result->usage.peak_memory = read_whole(reader, "peak_memory", 0x1p62, 0);
    result->attempts = (unsigned)read_whole(reader, "attempts", INT_MAX, result->usage.measured);
    record_read_string(reader, "suite", &result->suite);
    record_read_string(reader, "host", &result->host);
    result->slot = (unsigned)read_whole(reader, "slot", INT_MAX, 0);
    result->had_slot = read_number(reader, "start", 1e12, &result->start);
    record_read_gpu(reader, with_output, &result->gpu);
    if (with_output) {
        read_output(reader, result);
    }
}
