/* The field tables of a run, of a build and its stages, and of a bench and its comparisons. */
#include "base/text.h"
#include "model/event.h"
#include "model/fields.h"
#include "model/run_kind.h"

#define FIELD_OWNER struct build
static const struct field build_fields[] = {
    {FIELD(STRING, "name", name)},
    {FIELD(STRING, "site", site)},
    {FIELD(STRING, "stamp", stamp)},
    {FIELD(STRING, "cdash", cdash)},
    {FIELD(STRING, "nightly_start", nightly_start)},
    {FIELD(STRING, "source", source)},
    {FIELD(STRING, "folder", folder)},
    {FIELD(STRING, "compiler", compiler)},
    {FIELD(STRING, "compiler_version", compiler_version)},
    {FIELD(STRING, "system", system)},
    {FIELD(STRING, "release", release)},
    {FIELD(STRING, "machine", machine)},
    {FIELD(COUNT, "cpus", cpus)},
    {FIELD(WHOLE, "memory", memory)},
    {FIELD(WHOLE, "max_passed_output", most_passed_output)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct changed_file
static const struct field changed_file_fields[] = {
    {FIELD(STRING, "path", path), .flags = FIELD_NEEDED},
    {FIELD(STRING, "revision", revision)},
    {FIELD(STRING, "author", author)},
    {FIELD(STRING, "email", email)},
    {FIELD(STRING, "date", date)},
    {FIELD(STRING, "subject", subject)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct diagnostic
static const struct field diagnostic_fields[] = {
    {FIELD(FLAG, "error", is_error)},
    {FIELD(STRING, "file", file)},
    {FIELD(COUNT, "line", line)},
    {FIELD(STRING, "text", text), .flags = FIELD_NEEDED},
    {FIELD(COUNT, "log_line", log_line), .flags = FIELD_ALWAYS},
    {FIELD(STRING, "before", before), .flags = FIELD_NEEDED},
    {FIELD(STRING, "after", after), .flags = FIELD_NEEDED},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct covered_file
static const struct field covered_file_fields[] = {
    {FIELD(STRING, "path", path), .flags = FIELD_NEEDED},
    {FIELD(COUNT, "lines", lines), .flags = FIELD_ALWAYS},
    {FIELD(COUNT, "covered", covered), .flags = FIELD_ALWAYS},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct stage
const struct field stage_fields[] = {
    {FIELD(NAME, "stage", kind), .name = stage_kind_name, .names = STAGE_KINDS},
    {FIELD(INLINE, NULL, result), .members = result_fields},
    {FIELD(FLAG, "optional", optional)},
    {FIELD(WHOLE, "time", started)},
    {FIELD(WHOLE, "machine_memory", machine_memory)},
    {FIELD(COUNT, "memory_kills", memory_kills)},
    {FIELD(STRING, "revision", revision)},
    {FIELD(STRING, "prior_revision", prior_revision)},
    {FIELD(COUNT, "errors", errors)},
    {FIELD(COUNT, "warnings", warnings)},
    {FIELD(FLAG, "fail_on_warning", fails_on_warning)},
    {FIELD(FLAG, "only_warned", only_warned)},
    {FIELD(REAL, "min_coverage", least_coverage)},
    {FIELD_LIST(STRUCT, "changed_files", changed_files), .members = changed_file_fields},
    {FIELD_LIST(STRUCT, "diagnostics", diagnostics), .members = diagnostic_fields},
    {FIELD_LIST(STRUCT, "coverage", covered_files), .members = covered_file_fields},
    {FIELD(STRING, NULL, name)},
    {FIELD(FLAG, NULL, is_lower_bound)},
    {0},
};

static const char *check_exit_code(void *bench) {
    return ((struct bench *)bench)->inconclusive_exit > UINT8_MAX
               ? "\"inconclusive_exit\" must be an exit code"
               : NULL;
}

#undef FIELD_OWNER
#define FIELD_OWNER struct bench
static const struct field bench_fields[] = {
    {FIELD(STRING, "old", sides[SIDE_OLD]), .flags = FIELD_NEEDED},
    {FIELD_LIST(STRING, "only_old", only_in[SIDE_OLD]), .flags = FIELD_ALWAYS},
    {FIELD(STRING, "new", sides[SIDE_NEW]), .flags = FIELD_NEEDED},
    {FIELD_LIST(STRING, "only_new", only_in[SIDE_NEW]), .flags = FIELD_ALWAYS},
    {FIELD(AMOUNT, "threshold", threshold), .flags = FIELD_NEEDED},
    {FIELD(COUNT, "max_pairs", max_pairs), .flags = FIELD_ALWAYS},
    {FIELD(AMOUNT, "max_seconds", max_seconds), .most = 1e12,
     .refusal = "\"max_seconds\" must be a number, not negative and not huge"},
    {FIELD(COUNT, "inconclusive_exit", inconclusive_exit), .flags = FIELD_ALWAYS,
     .settle = check_exit_code},
    {FIELD(FLAG, "fail_on_missing", fail_on_missing)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct kernel_change
static const struct field kernel_change_fields[] = {
    {FIELD(STRING, "name", name), .flags = FIELD_NEEDED},
    {FIELD(AMOUNT, "old", seconds[SIDE_OLD]), .flags = FIELD_NEEDED},
    {FIELD(AMOUNT, "new", seconds[SIDE_NEW]), .flags = FIELD_NEEDED},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct function_change
static const struct field function_change_fields[] = {
    {FIELD(STRING, "name", name), .flags = FIELD_NEEDED},
    {FIELD(STRING, "file", file)},
    {FIELD(COUNT, "line", line)},
    {FIELD(AMOUNT, "old", instructions[SIDE_OLD]), .flags = FIELD_NEEDED},
    {FIELD(AMOUNT, "new", instructions[SIDE_NEW]), .flags = FIELD_NEEDED},
    {0},
};

static uint64_t count_pairs(const void *comparison) {
    return ((const struct comparison *)comparison)->samples[SIDE_OLD].count;
}

static const char *unit_name(unsigned unit) {
    static const char *const names[] = {
        [UNIT_SECONDS] = "seconds", [UNIT_BYTES] = "bytes", [UNIT_INSTRUCTIONS] = "instructions"};
    return names[unit];
}

static const char *better_name(unsigned more_is_better) {
    return more_is_better ? "higher" : "lower";
}

#undef FIELD_OWNER
#define FIELD_OWNER struct comparison
const struct field comparison_fields[] = {
    {FIELD(STRING, "id", id), .flags = FIELD_NEEDED},
    {FIELD(STRING, "metric", metric), .flags = FIELD_NEEDED},
    {FIELD(NAME, "verdict", estimate.trend), .flags = FIELD_NEEDED, .name = trend_name,
     .names = TREND_COUNT, .refusal = "\"verdict\" must be slower, faster, same or inconclusive"},
    {FIELD(AMOUNT, "ratio", estimate.ratio), .flags = FIELD_NEEDED},
    {FIELD(AMOUNT, "low", estimate.low), FIELD_GIVEN(estimate.bounded)},
    {FIELD(AMOUNT, "high", estimate.high), .flags = FIELD_NEEDED, FIELD_WITH(estimate.bounded)},
    {FIELD(COUNT, "pairs_needed", estimate.pairs_needed)},
    {.kind = FIELD_COUNT, .key = "pairs", .flags = FIELD_ALWAYS, .shown = count_pairs},
    {FIELD(NAME, "unit", unit), .name = unit_name, .names = UNIT_INSTRUCTIONS + 1},
    {FIELD(STRING, "printed_unit", printed_unit)},
    {FIELD(AMOUNT, "threshold", threshold.share), FIELD_GIVEN(threshold.is_set)},
    {FIELD(FLAG, NULL, threshold.is_set)},
    {FIELD(NAME, "better", more_is_better), .name = better_name, .names = 2},
    {FIELD(AMOUNT, "old", medians[SIDE_OLD]), .flags = FIELD_NEEDED},
    {FIELD(AMOUNT, "new", medians[SIDE_NEW]), .flags = FIELD_NEEDED},
    {FIELD_LIST(STRUCT, "kernels", kernels), .members = kernel_change_fields,
     .refusal = "expected a JSON object"},
    {FIELD_LIST(STRUCT, "functions", functions), .members = function_change_fields,
     .refusal = "expected a JSON object"},
    {FIELD(STRING, "counter", counter)},
    {FIELD_LIST(STRING, "notes", notes)},
    {FIELD_LIST(AMOUNT, "old_samples", samples[SIDE_OLD]), .flags = FIELD_NEEDED},
    {FIELD_LIST(AMOUNT, "new_samples", samples[SIDE_NEW]), .flags = FIELD_NEEDED},
    {FIELD(FLAG, NULL, estimate.bounded)},
    {0},
};

static bool is_bench(const void *run) {
    return run_kind(run)->has_comparisons;
}

static bool is_build(const void *run) {
    return run_kind(run)->has_stages && !is_bench(run);
}

#undef FIELD_OWNER
#define FIELD_OWNER struct capacity
static const struct field capacity_fields[] = {
    {FIELD(STRING, "host", host), .flags = FIELD_NEEDED},
    {FIELD(COUNT, "slots", slots), .flags = FIELD_ALWAYS},
    {FIELD_LIST(STRING, "devices", devices)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct ignored_setting
static const struct field ignored_fields[] = {
    {FIELD(STRING, "setting", setting), .flags = FIELD_NEEDED},
    {FIELD(STRING, "place", place), .flags = FIELD_NEEDED},
    {FIELD(STRING, "reason", reason)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct dashboard_settings
static const struct field dashboard_fields[] = {
    {FIELD(WHOLE, "max_passed_output", most_passed_output)},
    {FIELD(WHOLE, "max_failed_output", most_failed_output)},
    {FIELD(NAME, "truncation", truncation), .name = truncation_name, .names = TRUNCATIONS},
    {FIELD_LIST(STRING, "subprojects", subprojects)},
    {FIELD(STRING, "site", site)},
    {FIELD(STRING, "build_name", build_name)},
    {FIELD(STRING, "change_id", change_id)},
    {0},
};

static bool has_dashboard(const void *run) {
    const struct dashboard_settings *settings = &((const struct run *)run)->dashboard;
    return settings->most_passed_output || settings->most_failed_output || settings->truncation ||
           settings->subprojects.count || settings->site || settings->build_name ||
           settings->change_id;
}

static bool has_request(const void *run) {
    return ((const struct run *)run)->request.cwd != NULL;
}

/* Older runs tell of a debugger only in their command line. */
static const char *settle_debugged(void *owner) {
    struct run *run = owner;
    for (size_t i = 0; i < run->command.count && strcmp(run->command.items[i], "--") != 0; i++) {
        run->debugged |= text_starts_with(run->command.items[i], "--debugger");
    }
    return NULL;
}

#undef FIELD_OWNER
#define FIELD_OWNER struct stored_request
static const struct field stored_request_fields[] = {
    {FIELD(STRING, "cwd", cwd), .flags = FIELD_NEEDED},
    {FIELD_LIST(STRING, "words", words), .flags = FIELD_ALWAYS},
    {FIELD_LIST(STRING, "withheld", withheld)},
    {FIELD(STRING, "baseline", baseline)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct run
const struct field run_request_fields[] = {
    {FIELD(STRUCT, "request", request), .flags = FIELD_EXACT, .when = has_request,
     .members = stored_request_fields},
    {0},
};

const struct field run_start_fields[] = {
    {FIELD(STRING, "id", id)},
    {FIELD(STRING, "name", name)},
    {FIELD(STRING, "started", started)},
    {FIELD(STRING, "host", host)},
    {FIELD(STRING, "commit", commit)},
    {FIELD(STRING, "branch", branch)},
    {FIELD(FLAG, "dirty", dirty), .flags = FIELD_ALWAYS, FIELD_WITH(commit)},
    {FIELD(STRING, "cwd", cwd)},
    {FIELD_LIST(STRING, "command", command), .settle = settle_debugged},
    {FIELD_GROUP(run_request_fields)},
    {FIELD(FLAG, "debugged", debugged)},
    {FIELD_LIST(STRING, "suites", suites)},
    {FIELD(STRING, "build_type", build_type)},
    {FIELD(STRING, "shard", shard)},
    {FIELD(STRING, "shard_of", shard_of)},
    {FIELD_LIST(STRING, "selection", selection), .flags = FIELD_ALWAYS},
    {FIELD(COUNT, "jobs", jobs)},
    {FIELD(WHOLE, "seed", seed), FIELD_GIVEN(shuffled), .most = 0x1p63},
    {FIELD(STRING, "baseline", baseline)},
    {FIELD_LIST(STRING, "missing", missing), .flags = FIELD_ALWAYS, FIELD_WITH(baseline)},
    {FIELD(FLAG, "fail_on_missing", fail_on_missing), .flags = FIELD_ALWAYS, FIELD_WITH(baseline)},
    {FIELD(STRING, "checker", checker)},
    {FIELD(STRUCT, "build", build), .when = is_build, .members = build_fields,
     .refusal = "\"build\" must be made of objects"},
    {FIELD(FLAG, NULL, shuffled)},
    {0},
};

static const char *settle_missing(void *run) {
    run_take_missing_of_bench(run);
    return NULL;
}

const struct field run_bench_fields[] = {
    {FIELD(STRUCT, "bench", bench), .when = is_bench, .members = bench_fields,
     .settle = settle_missing},
    {0},
};

static uint64_t is_complete(const void *run) {
    return run_is_complete(run);
}

static const char *settle_incomplete(void *owner) {
    struct run *run = owner;
    run->incomplete = !run->incomplete;
    return NULL;
}

const struct field run_ignored_fields[] = {
    {FIELD_LIST(STRUCT, "ignored", ignored), .members = ignored_fields, .flags = FIELD_ALWAYS},
    {0},
};

const struct field run_end_fields[] = {
    {FIELD(SECONDS, "seconds", seconds)},
    {FIELD(FLAG, "complete", incomplete), .flags = FIELD_ALWAYS, .shown = is_complete,
     .settle = settle_incomplete},
    {FIELD(SIGNAL, "signal", signal)},
    {FIELD(COUNT, "suggested_jobs", suggested_jobs)},
    {FIELD(SECONDS, "seconds_to_save", seconds_to_save), .flags = FIELD_ALWAYS,
     FIELD_WITH(suggested_jobs)},
    {FIELD_GROUP(run_ignored_fields)},
    {FIELD(STRUCT, "dashboard", dashboard), .members = dashboard_fields, .when = has_dashboard},
    {FIELD_LIST(STRUCT, "nodes", nodes), .members = capacity_fields},
    {FIELD(SECONDS, "batch_saving", batch_saving)},
    {FIELD(FLAG, "batch_saving_at_most", is_saving_a_bound)},
    {FIELD_LIST(STRING, "batch_notes", batch_notes)},
    {FIELD_LIST(STRING, "losses", losses)},
    {FIELD_LIST(STRING, "problems", problems)},
    {0},
};
