#include "measure/gpu/profiler.h"

#include "measure/gpu/probes.h"
#include "os/path_lookup.h"
#include "probes/format.h"

static const char NVIDIA[] = GPU_DRIVER_NVIDIA;
static const char AMD[] = GPU_DRIVER_AMD;

/* In the order of choice. Each process writes a file of its own, named by its rank's tag and
 * its id. */
static const struct profiler profilers[] = {
    {"nsys",
     NVIDIA,
     /* By default a graph is one record, which the summaries leave out, and nsys waits for what
      * the program leaves running, or else ends it. */
     {"profile", "-t", "cuda", "--sample=none", "--cuda-graph-trace=node", "--wait=primary",
      "--kill=none", "-o", ("@/nsys-" RECORDER_TAG "-%p")},
     {".csv"},
     .doubles_percent = true,
     .report = ".nsys-rep",
     .conversion = {"stats", "--report", "cuda_gpu_kern_sum,cuda_gpu_mem_time_sum", "--format",
                    "csv", "--output", "."}},
    {"rocprofv3",
     AMD,
     {"--stats", "--kernel-trace", "--memory-copy-trace", "--output-format", "csv",
      "--output-directory", "@", "--output-file", (RECORDER_TAG "-%pid%"), "--"},
     {"kernel_stats.csv", "memory_copy_stats.csv"},
     .quieting = "ROCPROF_LOG_LEVEL=fatal",
     .sees_opencl = true},
    {"rocprof",
     AMD,
     {"--stats", "-o", "@/results.csv"},
     {".stats.csv"},
     .sees_opencl = true,
     .has_one_file = true},
    {"ncu",
     NVIDIA,
     {"--csv", "--page", "raw", "--print-units", "base", "--metrics", "gpu__time_duration.sum",
      "--clock-control", "none", "--cache-control", "none", "--target-processes=all", "--log-file",
      ("@/ncu-" RECORDER_TAG "-%p.csv")},
     .doubles_percent = true,
     .tables = {".csv"}},
    {"nvprof",
     NVIDIA,
     {"--print-gpu-summary", "-u", "us", "--profile-child-processes", "--csv", "--log-file",
      ("@/nvprof-" RECORDER_TAG "-%p.csv")},
     .doubles_percent = true,
     .tables = {".csv"}},
};

/* On a cluster every node has both vendors' tools. ncu runs kernels one at a time and sees no
 * copies, and nvprof refuses new GPUs, so the CUDA probe goes before those two. */
static bool suits_machine(const struct profiler *profiler, bool has_cuda_probe) {
    if (!path_exists(profiler->device)) {
        return !path_exists(NVIDIA) && !path_exists(AMD);
    }
    return profiler->device == AMD || profiler->report || !has_cuda_probe;
}

static bool choose_named(struct arena *arena, const char *name, struct profiler_choice *choice,
                         struct error *err) {
    for (size_t i = 0; i < COUNT_OF(profilers); i++) {
        if (strcmp(profilers[i].name, name) == 0) {
            choice->profiler = &profilers[i];
            choice->program = path_find_program(arena, name);
        }
    }
    return choice->program ||
           FAIL(err, "cannot find the profiler %s in PATH; --profiler probe needs none", name);
}

bool profiler_choose(struct arena *arena, const char *wish, struct profiler_choice *choice,
                     struct error *err) {
    *choice = (struct profiler_choice){0};
    bool is_free = !wish || strcmp(wish, "auto") == 0;
    if (!is_free && strcmp(wish, "probe") != 0) {
        return choose_named(arena, wish, choice, err);
    }
    const char *cuda_probe = probes_find(arena, PROBE_CUDA);
    for (size_t i = 0; is_free && i < COUNT_OF(profilers) && !choice->program; i++) {
        if (suits_machine(&profilers[i], cuda_probe)) {
            choice->program = path_find_program(arena, profilers[i].name);
            choice->profiler = choice->program ? &profilers[i] : NULL;
        }
    }
    choice->opencl_probe = probes_find(arena, PROBE_OPENCL);
    choice->cuda_probe = choice->program ? NULL : cuda_probe;
    return choice->program || choice->opencl_probe || choice->cuda_probe ||
           FAIL(err,
                "nothing here can time a GPU: %stare has no probes in probes/ or ../lib/tare/ "
                "beside its binary; build it where OpenCL's or CUPTI's headers are",
                is_free ? "no profiler is in PATH, and " : "");
}

const char *profiler_describe(struct arena *arena, const struct profiler_choice *choice) {
    string_list parts = {0};
    STRINGS_ADD(arena, &parts, choice->profiler ? choice->profiler->name : NULL,
                choice->opencl_probe ? "the OpenCL probe" : NULL,
                choice->cuda_probe ? "the CUDA probe" : NULL);
    return strings_join(arena, parts, " and ");
}

string_list profiler_command(struct arena *arena, const struct profiler_choice *choice,
                             const char *const *words, const char *folder) {
    string_list command = {0};
    LIST_PUSH(arena, &command, choice->program);
    for (; *words; words++) {
        LIST_PUSH(arena, &command,
                  **words == '@' ? arena_format(arena, "%s%s", folder, *words + 1) : *words);
    }
    return command;
}
