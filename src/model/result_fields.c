/* The field tables of a result and its parts. */
#include "model/allowance.h"
#include "model/change.h"
#include "model/fields.h"

static const char *role_name(unsigned role) {
    static const char *const names[ATTACHMENT_ROLES] = {
        [ATTACHMENT_FILE] = "file",       [ATTACHMENT_NOTE] = "note",
        [ATTACHMENT_UPLOAD] = "upload",   [ATTACHMENT_FINDINGS] = "findings",
        [ATTACHMENT_PROFILE] = "profile", [ATTACHMENT_COVERAGE] = "coverage",
        [ATTACHMENT_SOURCES] = "sources",
    };
    return names[role];
}

#define FIELD_OWNER struct attachment
const struct field attachment_fields[] = {
    {FIELD(NAME, "role", role), .flags = FIELD_NEEDED, .name = role_name,
     .names = ATTACHMENT_ROLES},
    {FIELD(STRING, "name", name), .flags = FIELD_NEEDED},
    {FIELD(PATH, "file", path), .flags = FIELD_NEEDED},
    {FIELD(STRING, "type", type)},
    {FIELD(FLAG, NULL, only_on_failure)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct measurement
const struct field measurement_fields[] = {
    {FIELD(STRING, "name", name), .flags = FIELD_NEEDED},
    {FIELD(STRING, "type", type), .flags = FIELD_NEEDED},
    {FIELD(STRING, "value", value), .flags = FIELD_NEEDED},
    {FIELD(STRING, "unit", unit)},
    {FIELD(STRING, "better", better)},
    {FIELD(STRING, "baseline", before)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct defect
static const struct field defect_fields[] = {
    {FIELD(STRING, "kind", kind), .flags = FIELD_NEEDED},
    {FIELD(COUNT, "count", count), .flags = FIELD_ALWAYS},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct sample
static const struct field sample_fields[] = {
    {FIELD(SECONDS, "seconds", seconds), .flags = FIELD_ALWAYS},
    {FIELD(SECONDS, "cpu_seconds", cpu_seconds), .flags = FIELD_ALWAYS},
    {FIELD(WHOLE, "memory", memory)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct cause
static const struct field cause_fields[] = {
    {FIELD(NAME, "kind", kind), .name = cause_kind_name, .names = CAUSE_KINDS},
    {FIELD(STRING, "subject", subject)},
    {FIELD(STRING, "test", test)},
    {FIELD(COUNT, "step", step)},
    {FIELD(STRING, "origin", origin)},
    {FIELD(STRING, "tool", tool)},
    {FIELD(STRING, "needed", needed)},
    {FIELD(STRING, "actual", actual)},
    {FIELD(STRING, "expected", expected)},
    {FIELD(STRING, "remark", remark)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct function_count
static const struct field function_count_fields[] = {
    {FIELD(STRING, NULL, name)},
    {FIELD(STRING, NULL, file)},
    {FIELD(COUNT, NULL, line)},
    {FIELD(WHOLE, NULL, instructions)},
    {0},
};

static const char *wait_name(unsigned kind) {
    static const char *const names[WAIT_KINDS] = {
        [WAIT_SLOT] = "slot",
        [WAIT_LOCK] = "lock",
        [WAIT_DEVICE] = "device",
        [WAIT_CORES] = "cores",
        [WAIT_NODES] = "nodes",
        [WAIT_FIXTURE] = "fixture",
        [WAIT_FIXTURE_USERS] = "fixture_users",
        [WAIT_DEPENDENCY] = "dependency",
        [WAIT_SERIAL] = "serial",
        [WAIT_TIMING] = "timing",
        [WAIT_BATCH] = "batch",
        [WAIT_LOAD] = "load",
    };
    return names[kind];
}

#undef FIELD_OWNER
#define FIELD_OWNER struct wait
static const struct field wait_fields[] = {
    {FIELD(NAME, "kind", kind), .name = wait_name, .names = WAIT_KINDS},
    {FIELD(STRING, "subject", subject)},
    {FIELD(STRING, "test", test)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct holding
static const struct field holding_fields[] = {
    {FIELD(COUNT, "slots", slots)},
    {FIELD(NAME, "alone", alone), .name = wait_name, .names = WAIT_KINDS},
    {FIELD_LIST(STRING, "locks", locks)},
    {FIELD_LIST(STRING, "devices", devices)},
    {FIELD_LIST(STRING, "nodes", nodes)},
    {0},
};

static bool is_repeated(const void *allowance) {
    return ((const struct allowance *)allowance)->runs > 1;
}

/* A budget is keyed like the member of a result that it limits. */
#undef FIELD_OWNER
#define FIELD_OWNER struct allowance
static const struct field allowance_fields[] = {
    {FIELD(REAL, "seconds", limits[METRIC_SECONDS])},
    {FIELD(REAL, "cpu_seconds", limits[METRIC_CPU_SECONDS])},
    {FIELD(REAL, "peak_memory", limits[METRIC_PEAK_MEMORY])},
    {FIELD(REAL, "gpu_seconds", limits[METRIC_GPU_SECONDS])},
    {FIELD(COUNT, "runs", runs), .when = is_repeated},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct gpu_kernel
static const struct field gpu_kernel_fields[] = {
    {FIELD(STRING, "name", name), .flags = FIELD_NEEDED, .refusal = "\"name\" must be a string"},
    {FIELD(WHOLE, "calls", amount.calls), .flags = FIELD_ALWAYS},
    {FIELD(NANOSECONDS, "seconds", amount.nanoseconds), .flags = FIELD_ALWAYS},
    {0},
};

static uint64_t gpu_sum(const void *usage) {
    return gpu_nanoseconds(usage);
}

/* JSON has the device's fills and copies only within the sum, which settle_gpu() takes apart. */
#undef FIELD_OWNER
#define FIELD_OWNER struct gpu_usage
static const struct field gpu_usage_fields[] = {
    {FIELD(NANOSECONDS, "gpu_seconds", nanoseconds[GPU_DEVICE_MEMORY]), .flags = FIELD_ALWAYS,
     .shown = gpu_sum},
    {FIELD(NANOSECONDS, "kernel_seconds", nanoseconds[GPU_KERNEL]), .flags = FIELD_ALWAYS},
    /* Some profilers see no copies, so none seen is not none made. */
    {FIELD(NANOSECONDS, "host_copy_seconds", nanoseconds[GPU_HOST_COPY])},
    {FIELD(STRING, "profiler", profiler)},
    {FIELD_LIST(STRUCT, "kernels", kernels), .members = gpu_kernel_fields,
     .flags = FIELD_ALWAYS | FIELD_DETAIL, .refusal = "expected a JSON object"},
    {0},
};

static const char *settle_gpu(void *result) {
    struct gpu_usage *gpu = &((struct result *)result)->gpu;
    uint64_t *sum = &gpu->nanoseconds[GPU_DEVICE_MEMORY];
    if (!*sum) {
        *gpu = (struct gpu_usage){0};
        return NULL;
    }
    if (gpu->nanoseconds[GPU_KERNEL] > *sum) {
        return "\"kernel_seconds\" must be part of gpu_seconds";
    }
    *sum -= gpu->nanoseconds[GPU_KERNEL];
    gpu->profiler = gpu->profiler ? gpu->profiler : "unknown profiler";
    return NULL;
}

static bool has_output(const void *owner) {
    const struct result *result = owner;
    return result->usage.measured || result->output.length;
}

#undef FIELD_OWNER
#define FIELD_OWNER struct result
const struct field result_outcome_fields[] = {
    {FIELD(STRING, "reason", reason)},
    {FIELD(STRUCT, "cause", cause), .members = cause_fields, FIELD_WITH(cause.kind)},
    {FIELD(NAME, "change", change), .name = change_name, .names = CHANGE_COUNT},
    {FIELD(COUNT, "exit_code", exit_code), FIELD_GIVEN(exited)},
    {FIELD(SIGNAL, "signal", signal)},
    {FIELD(SECONDS, "seconds", usage.seconds), FIELD_GIVEN(usage.measured)},
    /* A process that could not be ended was never reaped, and so told nothing of its cost. */
    {FIELD(SECONDS, "cpu_seconds", usage.cpu_seconds)},
    {FIELD(WHOLE, "peak_memory", usage.peak_memory)},
    {0},
};

const struct field result_extra_fields[] = {
    {FIELD(INLINE, NULL, gpu), .members = gpu_usage_fields, FIELD_WITH(gpu.profiler),
     .settle = settle_gpu},
    {FIELD(STRING, "place", place), .flags = FIELD_DETAIL},
    {FIELD(STRING, "waited_for", waited_for), .flags = FIELD_DETAIL},
    {FIELD_OPTIONAL("budget", budget), .members = allowance_fields, .flags = FIELD_DETAIL},
    {FIELD_LIST(STRUCT, "measurements", measurements), .members = measurement_fields},
    {FIELD_LIST(STRUCT, "defects", defects), .members = defect_fields, .flags = FIELD_DETAIL},
    {FIELD_LIST(STRUCT, "attachments", attachments), .members = attachment_fields,
     .flags = FIELD_DETAIL},
    {FIELD_LIST(STRUCT, "timeline", timeline), .members = sample_fields, .flags = FIELD_DETAIL},
    {FIELD_LIST(STRING, "notes", notes), .flags = FIELD_DETAIL},
    {0},
};

static const struct field output_fields[] = {
    {FIELD(SLICE, "output", output)},
    {FIELD(WHOLE, "output_bytes", output_bytes), .flags = FIELD_ALWAYS, .most = 0x1p63},
    {FIELD(FLAG, "output_cut", output_cut)},
    {FIELD(PATH, "output_file", output_file)},
    {0},
};

const struct field result_fields[] = {
    {FIELD(STRING, "id", id), .flags = FIELD_NEEDED},
    {FIELD(NAME, "status", status), .flags = FIELD_NEEDED, .name = status_name,
     .names = STATUS_COUNT,
     .refusal = "\"status\" must be pass, xfail, flaky, skip, fail, timeout, error or not_run"},
    {FIELD_GROUP(result_outcome_fields)},
    {FIELD(COUNT, "attempts", attempts), .flags = FIELD_ALWAYS},
    {FIELD(FLAG, "batched", is_batched)},
    {FIELD(FLAG, "only_alone", is_only_alone)},
    {FIELD(STRING, "suite", suite)},
    {FIELD(STRING, "host", host)},
    {FIELD(COUNT, "slot", slot), .flags = FIELD_ALWAYS, FIELD_WITH(had_slot)},
    {FIELD(SECONDS, "start", start), FIELD_GIVEN(had_slot)},
    {FIELD(STRUCT, "wait", wait), .members = wait_fields, .flags = FIELD_DETAIL,
     FIELD_WITH(wait.kind)},
    {FIELD(INLINE, NULL, holding), .members = holding_fields, .flags = FIELD_DETAIL},
    {FIELD(SECONDS, "timing_wait", timing_wait)},
    {FIELD(SECONDS, "batch_start", batch_start)},
    {FIELD(SECONDS, "batch_seconds", batch_seconds)},
    {FIELD_LIST(STRING, "labels", labels), .flags = FIELD_DETAIL},
    {FIELD_LIST(STRING, "command", command), .flags = FIELD_DETAIL},
    {FIELD(STRING, "cwd", cwd), .flags = FIELD_DETAIL},
    {FIELD_GROUP(result_extra_fields)},
    {FIELD(FLAG, "fails_as_flaky", fails_as_flaky)},
    {FIELD_LIST(STRING, "leftovers", leftovers), .flags = FIELD_DETAIL},
    {FIELD(STRING, "rerun", rerun), .flags = FIELD_DETAIL},
    {FIELD_GROUP(output_fields), .flags = FIELD_DETAIL, .when = has_output},
    {FIELD(COUNT, NULL, position)},
    {FIELD(FLAG, NULL, exited)},
    {FIELD(FLAG, NULL, usage.measured)},
    {FIELD(FLAG, NULL, had_slot)},
    {FIELD(WHOLE, NULL, instructions.total)},
    {FIELD(WHOLE, NULL, instructions.missed_processes)},
    {FIELD_LIST(STRUCT, NULL, instructions.functions), .members = function_count_fields},
    {FIELD(WHOLE, NULL, errors_start)},
    {FIELD_LIST(STRING, NULL, unmatched)},
    {FIELD(FLAG, NULL, is_final)},
    {FIELD_LIST(STRUCT, NULL, cases), .members = result_fields},
    {0},
};
