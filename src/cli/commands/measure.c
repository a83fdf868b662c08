/* `tare measure` */
#include "base/memory.h"
#include "base/signal_name.h"
#include "cli/answer.h"
#include "cli/command.h"
#include "cli/options/common.h"
#include "measure/gpu/profile.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "process/pool/pool.h"
#include "report/terminal/costs.h"
#include "report/terminal/gpu.h"
#include "store/record.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: tare measure [OPTIONS] -- COMMAND [ARG...]\n"
    "       tare measure [OPTIONS] --from FILE...\n"
    "\n"
    "Runs COMMAND, and gives the time, CPU time and peak memory of all its processes\n"
    "on standard error. The exit code is COMMAND's, 128+N if signal N ended it, or 2\n"
    "if it cannot be started, or succeeds without the GPU time that was asked for.\n"
    "\n"
    "With --from, gives the GPU time in the CSV files of nvprof, nsys, ncu, rocprof\n"
    "or rocprofv3, and exits with 2 if they have none.\n";

struct measure_settings {
    struct common_settings common;
    bool times_gpu;
    const char *profiler;
    string_list files;
};

#define AT(member) offsetof(struct measure_settings, member)

static const struct option options[] = {
    {.help = "Options"},
    {"--gpu", VALUE_NONE, NULL, "also give GPU time, and a table of kernels", option_set_flag,
     AT(times_gpu), RECORD_OTHER},
    {"--profiler", VALUE_REQUIRED, "NAME", COMMON_PROFILER_HELP, common_set_profiler, AT(profiler),
     RECORD_OTHER},
    {"--from", VALUE_REQUIRED, "FILE", "read a profiler's CSV; several add up", option_add_path,
     AT(files), RECORD_OTHER},
    OPTION_JSON,
    OPTION_COLOUR,
};

/* A summary and a trace of one run are easily given together. */
static void warn_of_twins(struct arena *arena, string_list files, const uint64_t *kernel_times) {
    for (size_t i = 0; i < files.count; i++) {
        for (size_t earlier = 0; earlier < i && kernel_times[i]; earlier++) {
            if (kernel_times[earlier] == kernel_times[i]) {
                command_warn(arena_format(arena, "%s and %s hold the same kernel time; both count",
                                          files.items[earlier], files.items[i]));
                return;
            }
        }
    }
}

static bool read_files(struct arena *arena, string_list files, struct gpu_usage *usage,
                       struct error *err) {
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
            LIST_PUSH(arena, &warnings, arena_format(arena, "%s: no GPU activity", name));
        }
    }
    command_warn_all(warnings);
    warn_of_twins(arena, files, kernel_times);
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

static int measure_files(struct arena *arena, const struct measure_settings *settings) {
    struct answer answer;
    struct gpu_usage usage;
    struct error err;
    bool ok = answer_open(&answer, &settings->common, &err) &&
              read_files(arena, settings->files, &usage, &err);
    if (ok) {
        gpu_print(&answer.screen, &usage, "", GPU_LONG_TABLE);
        buffer_format(&answer.json, "{\"format\": %d", RECORD_FORMAT);
        record_fields(&answer.json, result_extra_fields, &(struct result){.gpu = usage},
                      RECORD_WHOLE_PATHS);
        buffer_add(&answer.json, "}\n");
        ok = answer_give(&answer, &err);
    }
    answer_close(&answer);
    return ok ? EXIT_ALL_WELL : command_fail(err.message);
}

/* As in a shell, a bare name is looked for in $PATH first. */
static struct result run_in_pool(struct arena *arena, struct pool *pool,
                                 const struct measure_settings *settings, string_list command) {
    const char *name = command.items[0];
    const char *program = strchr(name, '/') ? NULL : path_find_program(arena, name);
    struct step step = {.folder = path_absolute(arena, "."),
                        .times_gpu = settings->times_gpu || settings->profiler};
    strings_extend(arena, &step.command, command);
    step.command.items[0] = program ? program : name;
    struct job job = {.steps = {&step, 1},
                      .profiler = settings->profiler,
                      .keeps_timeline = true,
                      .max_output = UINT64_MAX,
                      .output_folder = file_temporary_folder(),
                      .on_terminal = true,
                      .group = getpgrp()};
    interrupt_leave_keys();
    return pool_run_job(pool, arena, &job, (struct ticker){0});
}

/** With `spares_output`, the command's standard output goes to standard error. */
static bool run_command(struct arena *arena, const struct measure_settings *settings,
                        string_list command, bool spares_output, struct result *result,
                        struct error *err) {
    int output = spares_output ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (spares_output && (output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)) {
        return FAIL_ERRNO(err, "cannot set standard output aside");
    }
    struct pool *pool = pool_open_for_command(err);
    if (pool) {
        *result = run_in_pool(arena, pool, settings, command);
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
    record_string(json, "reason", result->reason);
    if (result->exited) {
        record_whole(json, "exit_code", (uint64_t)result->exit_code);
    }
    record_string(json, "signal", result->signal ? signal_name_of(result->signal).text : NULL);
    record_seconds(json, "seconds", result->usage.seconds);
    if (result->usage.cpu_seconds > 0) {
        record_seconds(json, "cpu_seconds", result->usage.cpu_seconds);
    }
    if (result->usage.peak_memory) {
        record_whole(json, "peak_memory", result->usage.peak_memory);
    }
    record_fields(json, result_extra_fields, result, RECORD_WHOLE_PATHS);
    buffer_add(json, "}\n");
}

static int exit_code_of(struct arena *arena, const struct result *result) {
    if (result->leftovers.count) {
        command_warn(arena_format(arena, "the command left processes behind, which were ended: %s",
                                  strings_join(arena, result->leftovers, ", ")));
    }
    if (result->signal == SIGINT) {
        interrupt_heed_keys();
    }
    if (result->signal || result->exit_code) {
        return result->signal ? EXIT_SIGNAL_BASE + result->signal : result->exit_code;
    }
    return result->status == STATUS_PASS ? EXIT_ALL_WELL : command_fail(result->reason);
}

static int measure_command(struct arena *arena, const struct measure_settings *settings,
                           string_list command) {
    struct answer answer;
    struct result result;
    struct error err;
    bool ok =
        answer_open(&answer, &settings->common, &err) &&
        run_command(arena, settings, command, answer.destination.is_standard_output, &result, &err);
    if (ok) {
        /* Standard output is the command's. */
        screen_destroy(&answer.screen);
        screen_init(&answer.screen, STDERR_FILENO, settings->common.reports.colour);
        print_result(&answer.screen, &result);
        write_result(&answer.json, &result, command);
        ok = answer_give(&answer, &err);
    }
    answer_close(&answer);
    return ok ? exit_code_of(arena, &result) : command_fail(err.message);
}

/* Else tare would take the --json of `tare measure ./solver --json out` for its own. */
static bool come_last(string_list operands, string_list words) {
    return !operands.count ||
           strcmp(words.items[words.count - operands.count], operands.items[0]) == 0;
}

static int measure(struct arena *arena, struct measure_settings *settings, string_list words,
                   string_list command) {
    string_list operands = settings->common.arguments.operands;
    if (settings->files.count && (command.count || settings->profiler)) {
        return command_fail(
            "--from reads files and runs nothing; leave out the command and --profiler");
    }
    if (settings->files.count) {
        strings_extend(arena, &settings->files, operands);
        return measure_files(arena, settings);
    }
    if (!command.count == !operands.count || !come_last(operands, words)) {
        return command_fail("give one command after --, as in `tare measure --gpu -- ./solver`, or "
                            "a profiler's CSV with --from");
    }
    return measure_command(arena, settings, command.count ? command : operands);
}

int command_measure(const char *program, string_list words) {
    (void)program;
    size_t own = 0;
    while (own < words.count && strcmp(words.items[own], "--") != 0) {
        own++;
    }
    size_t first = own + (own < words.count);
    struct arena arena = {0};
    struct measure_settings settings = {0};
    int code = EXIT_ALL_WELL;
    if (common_parse(&arena, USAGE, (option_table){options, COUNT_OF(options)},
                     (string_list){words.items, own}, &settings.common, &code)) {
        code = measure(&arena, &settings, (string_list){words.items, own},
                       (string_list){words.items + first, words.count - first});
    }
    arena_destroy(&arena);
    return code;
}
