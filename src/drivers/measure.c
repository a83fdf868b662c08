/* The driver of `tare measure`. */
#include "base/signal_name.h"
#include "drivers/answer.h"
#include "drivers/drivers.h"
#include "measure/gpu/profile.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/terminal/costs.h"
#include "report/terminal/gpu.h"
#include "store/record.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* A summary and a trace of one run are easily given together. */
static void warn_of_twins(struct driver *driver, string_list files, const uint64_t *kernel_times) {
    for (size_t i = 0; i < files.count; i++) {
        for (size_t earlier = 0; earlier < i && kernel_times[i]; earlier++) {
            if (kernel_times[earlier] == kernel_times[i]) {
                driver_warn(driver, "%s and %s hold the same kernel time; both count",
                            files.items[earlier], files.items[i]);
                return;
            }
        }
    }
}

static bool read_files(struct driver *driver, string_list files, struct gpu_usage *usage,
                       struct error *err) {
    struct arena *arena = &driver->arena;
    struct gpu_tally tally = {.arena = arena};
    uint64_t *kernel_times = ARENA_NEW(arena, uint64_t, files.count);
    string_list warnings = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *name = files.items[i];
        struct gpu_amount kernels = tally.totals[GPU_KERNEL];
        uint64_t copies = tally.totals[GPU_DEVICE_MEMORY].calls + tally.totals[GPU_HOST_COPY].calls;
        ok = profile_read(strcmp(name, "-") == 0 ? "/dev/stdin" : name, name, &tally, &warnings,
                          err);
        kernel_times[i] = tally.totals[GPU_KERNEL].nanoseconds - kernels.nanoseconds;
        if (ok && files.count > 1 && !kernel_times[i] &&
            copies == tally.totals[GPU_DEVICE_MEMORY].calls + tally.totals[GPU_HOST_COPY].calls) {
            strings_format(arena, &warnings, "%s: no GPU activity", name);
        }
    }
    driver_warn_all(driver, warnings);
    warn_of_twins(driver, files, kernel_times);
    *usage = gpu_tally_usage(&tally);
    bool has_host_copies = tally.totals[GPU_HOST_COPY].calls;
    gpu_tally_destroy(&tally);
    return ok && (usage->profiler ||
                  FAIL(err, "%s: no GPU activity: %s", strings_join(arena, files, ", "),
                       has_host_copies
                           ? "there are only copies to and from the host"
                           : "there is no CSV table of kernels, fills or copies from nvprof, nsys, "
                             "ncu, rocprof or rocprofv3"));
}

static bool measure_files(struct driver *driver, const struct request *request,
                          struct answer *answer, struct error *err) {
    struct result result = {0};
    if (!read_files(driver, request->profiles, &result.gpu, err)) {
        return false;
    }
    gpu_print(&answer->screen, &result.gpu, "", GPU_LONG_TABLE);
    buffer_format(&answer->json, "{\"format\": %d", RECORD_FORMAT);
    record_fields(&answer->json, result_extra_fields, &result, RECORD_WHOLE_PATHS);
    buffer_add(&answer->json, "}\n");
    return answer_give(answer, err);
}

/* As in a shell, a bare name is looked for in $PATH first. */
static struct result run_in_pool(struct arena *arena, struct pool *pool,
                                 const struct request *request) {
    string_list command = request->operands;
    const char *name = command.items[0];
    const char *program = strchr(name, '/') ? NULL : path_find_program(arena, name);
    struct step step = {.folder = path_absolute(arena, "."),
                        .times_gpu = request->policy.times_gpu || request->policy.profiler};
    strings_extend(arena, &step.command, command);
    step.command.items[0] = program ? program : name;
    struct job job = {.steps = {&step, 1},
                      .profiler = request->policy.profiler,
                      .keeps_timeline = true,
                      .max_output = UINT64_MAX,
                      .output_folder = file_temporary_folder(),
                      .on_terminal = true,
                      .group = getpgrp()};
    interrupt_leave_keys();
    return pool_run_job(pool, arena, &job, (struct ticker){0});
}

/** With `spares_output`, the command's standard output goes to standard error. */
static bool run_command(struct arena *arena, const struct request *request, bool spares_output,
                        struct result *result, struct error *err) {
    int output = spares_output ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (spares_output && (output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)) {
        return FAIL_ERRNO(err, "cannot set standard output aside");
    }
    struct pool *pool = pool_open_for_command(err);
    if (pool) {
        *result = run_in_pool(arena, pool, request);
        pool_close(pool);
    }
    if (spares_output) {
        dup2(output, STDOUT_FILENO);
        close(output);
    }
    return pool && (result->usage.measured || FAIL(err, "%s", result->reason));
}

static void print_result(struct screen *screen, const struct result *result) {
    const struct usage *usage = &result->usage;
    screen_print(screen, INK_PLAIN, "%-16s%s\n", "wall time",
                 gpu_duration((uint64_t)(usage->seconds * 1e9)).text);
    if (usage->cpu_seconds > 0) {
        screen_print(screen, INK_PLAIN, "%-16s%s\n", "CPU time",
                     gpu_duration((uint64_t)(usage->cpu_seconds * 1e9)).text);
    }
    if (usage->peak_memory) {
        screen_print(screen, INK_PLAIN, "%-16s%s\n", "peak memory",
                     number_size(usage->peak_memory).text);
    }
    costs_print_timeline(screen, result->timeline);
    if (result->gpu.profiler) {
        gpu_print(screen, &result->gpu, "", GPU_LONG_TABLE);
    }
    if (result->signal) {
        screen_print(screen, INK_BAD, "%-16s%s\n", "killed by",
                     signal_name_of(result->signal).text);
    } else if (result->exit_code) {
        screen_print(screen, INK_BAD, "%-16s%d\n", "exit code", result->exit_code);
    }
}

static void write_result(struct buffer *json, const struct result *result, string_list command) {
    buffer_format(json, "{\"format\": %d", RECORD_FORMAT);
    record_strings(json, "command", command);
    record_fields(json, result_outcome_fields, result, RECORD_WHOLE_PATHS);
    record_fields(json, result_extra_fields, result, RECORD_WHOLE_PATHS);
    buffer_add(json, "}\n");
}

static void conclude(struct driver *driver, const struct result *result) {
    if (result->leftovers.count) {
        driver_warn(driver, "the command left processes behind, which were ended: %s",
                    strings_join(&driver->arena, result->leftovers, ", "));
    }
    if (result->signal == SIGINT) {
        interrupt_heed_keys();
    }
    driver->signal = result->signal;
    driver->status = result->exit_code;
    if (!result->signal && !result->exit_code && result->status != STATUS_PASS) {
        driver_fail(driver, result->reason);
    }
}

static bool measure_command(struct driver *driver, const struct request *request,
                            struct answer *answer, struct error *err) {
    struct result result;
    if (!run_command(&driver->arena, request, answer->destination.is_standard_output, &result,
                     err)) {
        return false;
    }
    /* Standard output is the command's. */
    screen_destroy(&answer->screen);
    screen_init(&answer->screen, STDERR_FILENO, request->reports.colour);
    print_result(&answer->screen, &result);
    write_result(&answer->json, &result, request->operands);
    if (!answer_give(answer, err)) {
        return false;
    }
    conclude(driver, &result);
    return true;
}

bool drive_measure(struct driver *driver, const struct request *request, struct error *err) {
    struct answer answer;
    bool ok =
        answer_open(&answer, &request->reports, err) &&
        (request->profiles.count ? measure_files : measure_command)(driver, request, &answer, err);
    answer_close(&answer);
    return ok;
}
