#include "machine/gpu_tools.h"

#include "base/text.h"
#include "model/gpu.h"
#include "os/path_lookup.h"

#include <ctype.h>

enum {
    LONGEST_QUOTE = 200
};

/* Numbers would not do: nvidia-smi counts by PCI address, and CUDA by default from the fastest. A
 * GPU that is cut into MIG instances can only be used through them. */
static string_list read_nvidia(struct arena *arena, struct slice text) {
    string_list names = {0};
    bool last_is_whole = false;
    for (struct slice line; text_next_line(&text, &line);) {
        line = text_trim(line);
        bool is_instance = slice_take(&line, "MIG ");
        const char *start = text_after(arena_copy(arena, line.data, line.length), "(UUID: ");
        if (start && strcspn(start, ")") && (is_instance || slice_take(&line, "GPU "))) {
            names.count -= is_instance && last_is_whole;
            last_is_whole = !is_instance;
            LIST_PUSH(arena, &names, arena_copy(arena, start, strcspn(start, ")")));
        }
    }
    return names;
}

/* The tools' own numbers need not be the runtime's, and the partitions of one GPU share a UUID. But
 * the runtime's are 0, 1, 2 and so on, so a count is enough. */
static string_list count_rows(struct arena *arena, struct slice text, const char *prefix) {
    string_list names = {0};
    for (struct slice line; text_next_line(&text, &line);) {
        if (!slice_take(&line, prefix)) {
            continue;
        }
        size_t digits = 0;
        while (digits < line.length && isdigit((unsigned char)line.data[digits])) {
            digits++;
        }
        if (digits && digits < line.length && line.data[digits] == ',') {
            strings_format(arena, &names, "%zu", names.count);
        }
    }
    return names;
}

static string_list read_numbered(struct arena *arena, struct slice text) {
    return count_rows(arena, text, "");
}

static string_list read_rocm(struct arena *arena, struct slice text) {
    return count_rows(arena, text, "card");
}

/* It lists what Level Zero shows, and so counts tiles just where ZE_AFFINITY_MASK does. */
static string_list read_sycl(struct arena *arena, struct slice text) {
    string_list names = {0};
    for (struct slice line; text_next_line(&text, &line);) {
        if (slice_take(&line, "[level_zero:gpu") ||
            slice_take(&line, "[ext_oneapi_level_zero:gpu")) {
            strings_format(arena, &names, "%zu", names.count);
        }
    }
    return names;
}

static const struct tool {
    const char *words[5];
    enum gpu_vendor vendor;
    string_list (*read)(struct arena *arena, struct slice text);
} tools[] = {
    {{"nvidia-smi", "-L"}, VENDOR_NVIDIA, read_nvidia},
    {{"amd-smi", "list", "--csv"}, VENDOR_AMD, read_numbered},
    {{"rocm-smi", "--showuniqueid", "--csv"}, VENDOR_AMD, read_rocm},
    {{"sycl-ls"}, VENDOR_INTEL, read_sycl},
    {{"xpu-smi", "discovery", "--dump", "1,2"}, VENDOR_INTEL, read_numbered},
};

/** The last line that is not a GPU's, in brackets; or "". */
static const char *quote(struct arena *arena, const struct tool *tool, struct slice text) {
    struct slice last = {0};
    for (struct slice line; text_next_line(&text, &line);) {
        last = text_trim(line).length && !tool->read(arena, line).count ? text_trim(line) : last;
    }
    int length = last.length < LONGEST_QUOTE ? (int)last.length : LONGEST_QUOTE;
    return length ? text_repair(arena, slice_of(arena_format(arena, " (%.*s)", length, last.data)))
                        .data
                  : "";
}

static struct gpu_names ask(struct pool *pool, struct arena *arena, const struct tool *tool,
                            const char *path, double timeout) {
    struct step step = {.folder = "/"};
    LIST_PUSH(arena, &step.command, path);
    strings_extend(arena, &step.command, strings_until_null(tool->words + 1));
    struct result result = pool_run_step(pool, arena, &step, timeout);
    const char *said = quote(arena, tool, result.output);
    if (result.status != STATUS_PASS) {
        const char *reason = result.reason ? result.reason : status_name(result.status);
        return (struct gpu_names){
            .why_none = arena_format(arena, "%s failed: %s%s", tool->words[0], reason, said)};
    }
    return (struct gpu_names){tool->read(arena, result.output), tool->vendor,
                              arena_format(arena, "%s lists none%s", tool->words[0], said), false};
}

struct gpu_names gpu_tools_ask(struct pool *pool, struct arena *arena, double timeout) {
    string_list reasons = {0};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const char *path = path_find_program(arena, tools[i].words[0]);
        if (!path) {
            continue;
        }
        struct gpu_names found = ask(pool, arena, &tools[i], path, timeout);
        if (found.names.count) {
            found.is_complete = true;
            return found;
        }
        LIST_PUSH(arena, &reasons, found.why_none);
    }
    return (struct gpu_names){
        .why_none = reasons.count
                        ? strings_join(arena, reasons, ", and ")
                        : "PATH has no nvidia-smi, amd-smi, rocm-smi, sycl-ls or xpu-smi"};
}

enum gpu_vendor gpu_tools_vendor(struct pool *pool, struct arena *arena, double timeout) {
    bool has_nvidia = path_exists(GPU_DRIVER_NVIDIA);
    if (has_nvidia != path_exists(GPU_DRIVER_AMD)) {
        return has_nvidia ? VENDOR_NVIDIA : VENDOR_AMD;
    }
    enum gpu_vendor vendor = VENDOR_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (tools[i].vendor == vendor || !path_find_program(arena, tools[i].words[0])) {
            continue;
        }
        if (vendor != VENDOR_UNKNOWN) {
            return pool ? gpu_tools_ask(pool, arena, timeout).vendor : VENDOR_UNKNOWN;
        }
        vendor = tools[i].vendor;
    }
    return vendor;
}

bool gpu_tools_exist(struct arena *arena) {
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (path_find_program(arena, tools[i].words[0])) {
            return true;
        }
    }
    return false;
}
