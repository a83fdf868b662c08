#include "store/record.h"

#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"
#include "base/signal_name.h"
#include "model/change.h"
#include "store/record_extras.h"
#include "store/record_stage.h"

const char *record_path(const char *path, enum record_paths paths) {
    return path && paths == RECORD_NAMES ? path_name(path) : path;
}

void record_key(struct buffer *out, const char *key) {
    char last = (char)(out->length ? out->data[out->length - 1] : '{');
    buffer_add(out, last == '{' || last == ' ' ? "\"" : ", \"");
    buffer_add(out, key);
    buffer_add(out, "\": ");
}

void record_string(struct buffer *out, const char *key, const char *value) {
    if (value) {
        record_key(out, key);
        escape_json(out, slice_of(value));
    }
}

void record_strings(struct buffer *out, const char *key, string_list values) {
    record_key(out, key);
    buffer_put(out, '[');
    for (size_t i = 0; i < values.count; i++) {
        buffer_add(out, i ? ", " : "");
        escape_json(out, slice_of(values.items[i]));
    }
    buffer_put(out, ']');
}

void record_whole(struct buffer *out, const char *key, uint64_t value) {
    record_key(out, key);
    buffer_add_unsigned(out, value);
}

void record_seconds(struct buffer *out, const char *key, double seconds) {
    record_key(out, key);
    number_add_seconds(out, seconds);
}

void record_flag(struct buffer *out, const char *key, bool value) {
    record_key(out, key);
    buffer_add(out, value ? "true" : "false");
}

static void record_any_strings(struct buffer *out, const char *key, string_list values) {
    if (values.count) {
        record_strings(out, key, values);
    }
}

static void record_signal(struct buffer *out, int signal) {
    if (signal) {
        record_string(out, "signal", signal_name_of(signal).text);
    }
}

void record_run_start(struct buffer *out, const struct run *run) {
    record_string(out, "id", run->id);
    record_string(out, "name", run->name);
    record_string(out, "started", run->started);
    record_string(out, "host", run->host);
    record_string(out, "commit", run->commit);
    record_string(out, "branch", run->branch);
    if (run->commit) {
        record_flag(out, "dirty", run->dirty);
    }
    record_string(out, "cwd", run->cwd);
    record_any_strings(out, "command", run->command);
    record_any_strings(out, "suites", run->suites);
    record_string(out, "shard", run->shard);
    record_string(out, "shard_of", run->shard_of);
    record_strings(out, "selection", run->selection);
    if (run->jobs) {
        record_whole(out, "jobs", run->jobs);
    }
    if (run->shuffled) {
        record_whole(out, "seed", run->seed);
    }
    record_string(out, "baseline", run->baseline);
    if (run->baseline) {
        record_strings(out, "missing", run->missing);
        record_flag(out, "fail_on_missing", run->fail_on_missing);
    }
    record_string(out, "checker", run->checker);
    if (run->build) {
        record_build(out, run->build);
    }
}

void record_run_end(struct buffer *out, const struct run *run) {
    if (run->seconds > 0) {
        record_seconds(out, "seconds", run->seconds);
    }
    record_flag(out, "complete", run_is_complete(run));
    record_signal(out, run->signal);
    if (run->suggested_jobs) {
        record_whole(out, "suggested_jobs", run->suggested_jobs);
        record_seconds(out, "seconds_to_save", run->seconds_to_save);
    }
    record_any_strings(out, "losses", run->losses);
    record_any_strings(out, "problems", run->problems);
}

void record_summary(struct buffer *out, const struct run *run) {
    record_key(out, "summary");
    buffer_put(out, '{');
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        if (run->counts[status]) {
            record_whole(out, status_name(status), run->counts[status]);
        }
    }
    buffer_put(out, '}');
}

static void record_output(struct buffer *out, const struct result *result,
                          enum record_paths paths) {
    record_key(out, "output");
    escape_json(out, result->output);
    record_whole(out, "output_bytes", result->output_bytes);
    if (result->output_cut) {
        record_flag(out, "output_cut", true);
    }
    record_string(out, "output_file", record_path(result->output_file, paths));
}

void record_result(struct buffer *out, const struct result *result, enum record_paths paths) {
    record_string(out, "id", result->id);
    record_string(out, "status", status_name(result->status));
    record_string(out, "reason", result->reason);
    record_string(out, "change", change_name(result->change));
    if (result->exited) {
        record_whole(out, "exit_code", (uint64_t)result->exit_code);
    }
    record_signal(out, result->signal);
    if (result->usage.measured) {
        record_seconds(out, "seconds", result->usage.seconds);
    }
    /* A process that could not be ended was never reaped, and so told nothing of its cost. */
    if (result->usage.cpu_seconds > 0) {
        record_seconds(out, "cpu_seconds", result->usage.cpu_seconds);
    }
    if (result->usage.peak_memory) {
        record_whole(out, "peak_memory", result->usage.peak_memory);
    }
    record_whole(out, "attempts", result->attempts);
    record_string(out, "suite", result->suite);
    record_string(out, "host", result->host);
    if (result->had_slot) {
        record_whole(out, "slot", result->slot);
        record_seconds(out, "start", result->start);
    }
    record_any_strings(out, "labels", result->labels);
    record_any_strings(out, "command", result->command);
    record_string(out, "cwd", result->cwd);
    record_extras(out, result, paths);
    record_any_strings(out, "leftovers", result->leftovers);
    record_string(out, "rerun", result->rerun);
    if (result->usage.measured || result->output.length) {
        record_output(out, result, paths);
    }
}
