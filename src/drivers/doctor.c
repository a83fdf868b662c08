/* The driver of `tare doctor`. */
#include "base/number.h"
#include "base/text.h"
#include "drivers/answer.h"
#include "drivers/drivers.h"
#include "machine/gpus.h"
#include "machine/mpi.h"
#include "measure/gpu/probes.h"
#include "measure/gpu/profiler.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "process/keeper/instruments.h"
#include "report/cdash/libcurl.h"
#include "store/record.h"
#include "suites/ctest/real.h"
#include "suites/gherkin/dialect.h"

#include <stdlib.h>

enum {
    ANSWER_SECONDS = 10,
    NAME_WIDTH = 19,
};

struct visit {
    struct arena *arena;
    struct pool *pool;
    const char *detail;  /**< Of the piece that is looked for. */
    const char *why_not; /**< Set by a search that finds nothing, if the name does not say all. */
};

/* Each search asks the code that uses the thing. It returns what it found, or NULL. */
struct piece {
    const char *name;
    const char *(*find)(struct visit *visit);
    const char *detail;
    const char *adds;
};

static const char *lack(struct visit *visit, const char *why_not) {
    visit->why_not = why_not ? arena_string(visit->arena, why_not) : NULL;
    return NULL;
}

/* A wrapper that a package manager left behind is in PATH, and does not work. */
static const char *find_with_version(struct visit *visit) {
    struct arena *arena = visit->arena;
    const char *command[] = {strcmp(visit->detail, "ctest") == 0
                                 ? ctest_real_find(arena, NULL)
                                 : path_find_program(arena, visit->detail),
                             "--version"};
    if (!command[0]) {
        return NULL;
    }
    struct step step = {.command = {command, COUNT_OF(command)}, .folder = "/"};
    struct result result = pool_run_step(visit->pool, arena, &step, ANSWER_SECONDS);
    if (result.status != STATUS_PASS) {
        return lack(visit, arena_format(arena, "%s --version failed: %s", command[0],
                                        result.reason ? result.reason : "no reason"));
    }
    struct slice line = slice_of("");
    text_next_line(&result.output, &line);
    const char *version = strpbrk(arena_copy(arena, line.data, line.length), "0123456789");
    return version ? arena_format(arena, "%s (%.40s)", command[0], version) : command[0];
}

static const char *find_gpus(struct visit *visit) {
    const char *why_none = NULL;
    device_list devices = gpus_find(visit->pool, visit->arena, &(struct gpu_options){0}, &why_none);
    string_list names = {0};
    for (size_t i = 0; i < devices.count; i++) {
        LIST_PUSH(visit->arena, &names, devices.items[i].id);
    }
    return names.count ? arena_format(visit->arena, "%zu: %s", names.count,
                                      strings_join(visit->arena, names, ", "))
                       : lack(visit, why_none);
}

static const char *find_profilers(struct visit *visit) {
    string_list found = {0};
    for (const char *const *name = GPU_PROFILERS; *name; name++) {
        struct profiler_choice choice;
        if (profiler_choose(visit->arena, *name, &choice, ERROR_IGNORED) && choice.program &&
            strcmp(choice.profiler->name, *name) == 0) {
            LIST_PUSH(visit->arena, &found, choice.program);
        }
    }
    return found.count ? strings_join(visit->arena, found, ", ") : NULL;
}

static const char *find_probe(struct visit *visit) {
    const char *path = probes_find(visit->arena, visit->detail);
    return path ? path
                : lack(visit, strcmp(visit->detail, PROBE_CUDA) == 0
                                  ? "build tare where the CUDA toolkit is"
                                  : "build tare where OpenCL's headers are");
}

static const char *find_gpu_timing(struct visit *visit) {
    struct profiler_choice choice;
    return profiler_choose(visit->arena, NULL, &choice, ERROR_IGNORED)
               ? arena_format(visit->arena, "by %s", profiler_describe(visit->arena, &choice))
               : lack(visit, "there is no probe, and no profiler for this machine");
}

static const char *find_mpi(struct visit *visit) {
    struct mpi_launcher launcher = mpi_find(NULL, visit->arena, (string_list){0}, false);
    return launcher.words.count ? strings_join(visit->arena, launcher.words, " ") : NULL;
}

/* The controller is not asked: on a busy cluster that can take minutes. */
static const char *find_slurm(struct visit *visit) {
    struct arena *arena = visit->arena;
    const char *srun = path_find_program(arena, "srun");
    const char *job = getenv("SLURM_JOB_ID");
    if (!srun) {
        return NULL;
    }
    if (job && job[0]) {
        return arena_format(arena, "%s, inside job %s", srun, job);
    }
    return path_find_program(arena, "salloc")
               ? arena_format(arena, "%s, outside a job", srun)
               : lack(visit, "there is srun, but no salloc and no job");
}

static const char *find_gperftools(struct visit *visit) {
    struct error err;
    const char *pprof = instruments_find_pprof(visit->arena);
    return !pprof || instruments_check(&(struct instrument_choice){.profile = visit->detail}, &err)
               ? pprof
               : lack(visit, err.message);
}

static const char *find_libcurl(struct visit *visit) {
    struct libcurl curl;
    struct error err;
    return libcurl_load(&curl, &err) ? "it loads" : lack(visit, err.message);
}

static const char *find_hwloc(struct visit *visit) {
    struct error err;
    unsigned cores = pool_count_cores(visit->pool, &err);
    return cores ? arena_format(visit->arena, "%u core%s", cores, number_plural(cores))
                 : lack(visit, err.message);
}

static const char *find_languages(struct visit *visit) {
    return languages_locate(visit->arena, path_absolute(visit->arena, "."));
}

static const struct piece pieces[] = {
    {"cmake", find_with_version, "cmake", "tare ci"},
    {"ctest", find_with_version, "ctest", "CTest trees that find their tests by a script"},
    {"git", find_with_version, "git", "each run's commit, and tare bench --against"},
    {"GPUs", find_gpus, NULL, "a GPU of its own for each test that needs one"},
    {"GPU profilers", find_profilers, NULL,
     "GPU time from nsys, ncu or nvprof; HIP's from rocprof"},
    {"OpenCL probe", find_probe, PROBE_OPENCL, "GPU time of OpenCL programs, with no profiler"},
    {"CUDA probe", find_probe, PROBE_CUDA, "GPU time of CUDA programs, with no profiler"},
    {"GPU time", find_gpu_timing, NULL, "budgets on GPU time, and tare measure --gpu"},
    {"MPI", find_mpi, NULL, "tests with ranks, through srun, jsrun, mpirun or mpiexec"},
    {"hwloc", find_hwloc, NULL, "PROCESSOR_AFFINITY, and cores of their own for tests that bind"},
    {"Slurm", find_slurm, NULL, "--slurm, which spreads a run over nodes"},
    {"valgrind", find_with_version, "valgrind", "--memcheck valgrind, bench --explain"},
    {"compute-sanitizer", find_with_version, "compute-sanitizer", "--memcheck compute-sanitizer"},
    {"gperftools", find_gperftools, "cpu", "--profile cpu and heap"},
    {"gcov", find_with_version, "gcov", "tare ci --coverage, with gcc"},
    {"clang-tidy", find_with_version, "clang-tidy", "tare ci --clang-tidy"},
    {"libcurl", find_libcurl, NULL, "submitting to CDash"},
    {"Gherkin languages", find_languages, NULL, "features that are not in English"},
};

static void print_piece(struct screen *screen, const struct piece *piece, const char *found,
                        const char *why_not) {
    screen_print(screen, found ? INK_GOOD : INK_WARNING, "%-9s", found ? "found" : "missing");
    screen_print(screen, INK_PLAIN, "%-*s%s", NAME_WIDTH, piece->name, found ? "" : "would add ");
    screen_quote(screen, found ? found : piece->adds);
    if (why_not) {
        screen_print(screen, INK_PLAIN, "\n%*s(", 9 + NAME_WIDTH, "");
        screen_quote(screen, why_not);
        screen_print(screen, INK_PLAIN, ")");
    }
    screen_print(screen, INK_PLAIN, "\n");
}

static void examine(struct visit *visit, struct answer *answer) {
    screen_print(&answer->screen, INK_PLAIN, "tare " TARE_VERSION "\n");
    buffer_format(&answer->json,
                  "{\"format\": %d, \"version\": \"" TARE_VERSION "\", \"pieces\": [",
                  RECORD_FORMAT);
    for (size_t i = 0; i < COUNT_OF(pieces) && !interrupt_signal(); i++) {
        const struct piece *piece = &pieces[i];
        *visit = (struct visit){visit->arena, visit->pool, piece->detail, NULL};
        const char *found = piece->find(visit);
        print_piece(&answer->screen, piece, found, visit->why_not);
        buffer_format(&answer->json, "%s\n {\"name\": \"%s\"", i ? "," : "", piece->name);
        record_string(&answer->json, "found", found);
        record_string(&answer->json, "why_not", visit->why_not);
        record_string(&answer->json, "adds", piece->adds);
        buffer_put(&answer->json, '}');
    }
    buffer_add(&answer->json, "]}\n");
}

bool drive_doctor(struct driver *driver, const struct request *request, struct error *err) {
    struct answer answer;
    if (!driver_start(driver, err)) {
        return false;
    }
    bool ok = answer_open(&answer, &request->reports, err);
    if (ok) {
        examine(&(struct visit){.arena = &driver->arena, .pool = driver->pool}, &answer);
        ok = (!interrupt_signal() || FAIL(err, "interrupted")) && answer_give(&answer, err);
    }
    answer_close(&answer);
    return ok;
}
