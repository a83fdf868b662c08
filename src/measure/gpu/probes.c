#include "measure/gpu/probes.h"

#include "base/number.h"
#include "os/file.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "probes/format.h"

#include <inttypes.h>

const char PROBES_TAG[] = RECORDER_TAG;

const char *probes_find(struct arena *arena, const char *name) {
    static const char *const places[] = {"probes", "../lib/tare"};
    const char *own = host_own_program(arena);
    if (!own) {
        return NULL;
    }
    const char *folder = path_folder(arena, own);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *path =
            path_tidy(arena, arena_format(arena, "%s/%s/%s", folder, places[i], name));
        if (path_is_file(path)) {
            return path;
        }
    }
    return NULL;
}

bool probes_enclose(struct arena *arena, const char *folder, string_list tool, string_list *words,
                    struct error *err) {
    const char *recorder = probes_find(arena, PROBE_EXIT_RECORDER);
    if (!recorder) {
        return FAIL(err,
                    "cannot find " PROBE_EXIT_RECORDER " in probes/ or ../lib/tare/ beside tare's "
                    "binary; `cmake --install` puts it there");
    }
    STRINGS_ADD(arena, words, recorder, folder, arena_format(arena, "%zu", tool.count));
    strings_extend(arena, words, tool);
    return true;
}

const char *probes_quote_percent(struct arena *arena, const char *path) {
    return strings_join(arena, strings_split(arena, path, "%"), "%%");
}

const char *probes_variable(struct arena *arena, const char *folder) {
    return arena_format(arena, JOURNAL_VARIABLE "=%s", folder);
}

bool probes_is_journal(const char *path) {
    return strncmp(path_name(path), JOURNAL_PREFIX, strlen(JOURNAL_PREFIX)) == 0;
}

static struct gpu_amount amount_of(const struct journal_sum *sum) {
    return (struct gpu_amount){sum->calls, sum->nanoseconds};
}

static bool add_kernels(struct slice rest, struct gpu_tally *tally) {
    while (rest.length >= sizeof(struct journal_kernel)) {
        const struct journal_kernel *kernel = (const struct journal_kernel *)rest.data;
        if (kernel->size <= sizeof *kernel || kernel->size > rest.length || kernel->size % 8 ||
            rest.data[kernel->size - 1]) {
            return false;
        }
        if (kernel->sum.calls) {
            gpu_tally_add(tally, GPU_KERNEL, kernel->name, amount_of(&kernel->sum));
        }
        rest = slice_from(rest, kernel->size);
    }
    return !rest.length;
}

static bool check_head(const struct journal_head *head, const char *probe, struct error *err) {
    uint64_t dropped = head->dropped;
    if (head->problem[0]) {
        return FAIL(err, "the %s failed: %.*s", probe, (int)sizeof head->problem, head->problem);
    }
    if (head->unflushed) {
        return FAIL(err,
                    "the %s dropped records: a process ended without exit() or "
                    "cudaDeviceSynchronize(), or is still running",
                    probe);
    }
    if (dropped) {
        return FAIL(err,
                    "the %s dropped records: the driver gave no time for %" PRIu64
                    " command%s, which failed, did not finish, or did not fit its buffers",
                    probe, dropped, number_plural(dropped));
    }
    int64_t awaited = head->awaited;
    return awaited <= 0 ||
           FAIL(err,
                "the %s dropped records: %" PRId64 " command%s enqueued and never reported; %s",
                probe, awaited, awaited == 1 ? " was" : "s were",
                strstr(probe, "CUDA") ? "does the program use CUPTI itself?"
                                      : "a program must wait for its commands before it ends");
}

static bool read_journal(struct slice bytes, struct gpu_tally *tally, struct error *err) {
    const struct journal_head *head = (const struct journal_head *)bytes.data;
    if (bytes.length < sizeof *head || head->magic != JOURNAL_MAGIC || head->used < sizeof *head ||
        head->used > bytes.length) {
        return FAIL(err, "a probe could not write its file; is the disk full?");
    }
    const char *probe = arena_format(tally->arena, "%.*s", (int)sizeof head->probe, head->probe);
    uint64_t before = gpu_tally_nanoseconds(tally);
    gpu_tally_add(tally, GPU_DEVICE_MEMORY, NULL, amount_of(&head->device_memory));
    gpu_tally_add(tally, GPU_HOST_COPY, NULL, amount_of(&head->host_copies));
    if (!add_kernels(slice_from((struct slice){bytes.data, head->used}, sizeof *head), tally)) {
        return FAIL(err, "the file of the %s is damaged; did the program write over it?", probe);
    }
    if (gpu_tally_nanoseconds(tally) > before) {
        gpu_tally_credit(tally, probe);
    }
    return check_head(head, probe, err);
}

bool probes_read(const char *path, struct gpu_tally *tally, struct error *err) {
    struct buffer bytes = {0};
    bool ok = file_read(path, JOURNAL_MOST_BYTES, &bytes, err) &&
              read_journal(buffer_slice(&bytes), tally, err);
    buffer_destroy(&bytes);
    return ok;
}
