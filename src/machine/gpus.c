#include "machine/gpus.h"

#include "base/number.h"
#include "base/text.h"
#include "machine/gpu_tools.h"
#include "os/path_lookup.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define CUDA "CUDA_VISIBLE_DEVICES"
#define ROCR "ROCR_VISIBLE_DEVICES"
#define HIP "HIP_VISIBLE_DEVICES"
#define ZE "ZE_AFFINITY_MASK"

/* Without the persistence daemon, nvidia-smi has to wake each GPU first. */
static const double TOOL_SECONDS = 60;

static string_list split(struct arena *arena, const char *text) {
    string_list items = strings_split(arena, text, ",");
    for (size_t i = 0; i < items.count; i++) {
        struct slice item = text_trim(slice_of(items.items[i]));
        items.items[i] = arena_copy(arena, item.data, item.length);
    }
    return items;
}

/** A number, a tile of Intel's such as 0.1, or a UUID, in its one spelling; NULL for anything else.
 */
static const char *tidy_name(struct arena *arena, const char *name) {
    uint64_t number = 0;
    if (number_parse_whole(name, INT_MAX, &number)) {
        return arena_format(arena, "%d", (int)number);
    }
    string_list parts = strings_split(arena, name, ".");
    uint64_t tile = 0;
    if (parts.count == 2 && number_parse_whole(parts.items[0], INT_MAX, &number) &&
        number_parse_whole(parts.items[1], INT_MAX, &tile)) {
        return arena_format(arena, "%d.%d", (int)number, (int)tile);
    }
    bool is_instance = strncasecmp(name, "MIG-", 4) == 0;
    if ((!is_instance && strncasecmp(name, "GPU-", 4) != 0) || !name[4]) {
        return NULL;
    }
    for (const char *letter = name; *letter; letter++) {
        if (!isalnum((unsigned char)*letter) && *letter != '-' && *letter != '/') {
            return NULL;
        }
    }
    return arena_format(arena, "%s-%s", is_instance ? "MIG" : "GPU", name + 4);
}

bool gpus_parse_names(struct arena *arena, const char *text, string_list *names,
                      struct error *err) {
    string_list items = split(arena, text);
    *names = (string_list){0};
    if (items.count > GPUS_MOST) {
        return FAIL(err, "it names more GPUs than the limit of %d", GPUS_MOST);
    }
    for (size_t i = 0; i < items.count; i++) {
        const char *name = tidy_name(arena, items.items[i]);
        if (!name) {
            return FAIL(err, "\"%s\" is not a GPU's number or UUID; write a list such as 0,1,2",
                        items.items[i]);
        }
        if (strings_contain(*names, name)) {
            return FAIL(err, "%s is named twice; --tests-per-gpu shares a GPU", name);
        }
        LIST_PUSH(arena, names, name);
    }
    return true;
}

/** As the runtimes read it: the list ends at the first entry that names no device, such as -1. With
 *  `among`, numbers are places in that list. */
static string_list read_variable(struct arena *arena, const char *value, const string_list *among) {
    string_list items = split(arena, value);
    string_list names = {0};
    for (size_t i = 0; i < items.count && i < GPUS_MOST; i++) {
        const char *name = tidy_name(arena, items.items[i]);
        uint64_t place = 0;
        if (name && among && number_parse_whole(name, INT_MAX, &place)) {
            name = place < among->count ? among->items[place] : NULL;
        }
        if (!name) {
            break;
        }
        if (!strings_contain(names, name)) {
            LIST_PUSH(arena, &names, name);
        }
    }
    return names;
}

/* `inner` counts within what `outer` leaves. But Slurm and some sites set both to one list, and
 * mean that list. Either may be NULL. */
static string_list read_compound(struct arena *arena, const char *outer, const char *inner) {
    string_list names = read_variable(arena, outer ? outer : inner, NULL);
    return outer && inner && strcmp(outer, inner) != 0 ? read_variable(arena, inner, &names)
                                                       : names;
}

static const char *blame_variables(struct arena *arena) {
    const char *const variables[] = {CUDA, ROCR, HIP, ZE, NULL};
    string_list settings = {0};
    for (size_t i = 0; variables[i]; i++) {
        const char *value = getenv(variables[i]);
        if (value) {
            strings_format(arena, &settings, "%s=\"%.80s\"", variables[i], value);
        }
    }
    const char *text =
        arena_format(arena, "%s hides them", strings_join(arena, settings, " with "));
    return text_repair(arena, slice_of(text)).data;
}

/* NVIDIA_VISIBLE_DEVICES is not among them: it tells a container's runtime what to mount, in the
 * host's numbers, and says "all" or even "void" where there are GPUs. */
static struct gpu_names read_variables(struct arena *arena, enum gpu_vendor present) {
    const char *cuda = getenv(CUDA);
    const char *rocr = getenv(ROCR);
    const char *hip = getenv(HIP);
    struct gpu_names amd = {read_compound(arena, rocr, hip ? hip : cuda), VENDOR_AMD,
                            blame_variables(arena), false};
    if (!cuda) {
        return amd;
    }
    string_list own = read_variable(arena, cuda, NULL);
    if (present == VENDOR_NVIDIA || (present != VENDOR_AMD && strings_equal(own, amd.names))) {
        return (struct gpu_names){own, present == VENDOR_NVIDIA ? present : VENDOR_UNKNOWN,
                                  amd.why_none, false};
    }
    return amd;
}

/* On AMD's GPUs the other variables count within what ROCR_VISIBLE_DEVICES leaves, and HIP reads
 * CUDA's only if it has none of its own. So one set of them can be right for an unknown vendor. */
static string_list visibility_of(struct arena *arena, const char *name, enum gpu_vendor vendor) {
    string_list entries = {0};
    bool is_unknown = vendor == VENDOR_UNKNOWN;
    if (is_unknown || vendor == VENDOR_NVIDIA) {
        strings_format(arena, &entries, CUDA "=%s", name);
    }
    if (is_unknown || vendor == VENDOR_AMD) {
        strings_format(arena, &entries, ROCR "=%s", name);
        STRINGS_ADD(arena, &entries, HIP "=" DEVICE_PLACE, "GPU_DEVICE_ORDINAL");
    }
    /* Some libraries read it on AMD's too, and Slurm sets it anew for each step. */
    if (vendor == VENDOR_AMD) {
        LIST_PUSH(arena, &entries, getenv(CUDA) ? CUDA "=" DEVICE_PLACE : CUDA);
    }
    if (vendor == VENDOR_INTEL || (is_unknown && isdigit((unsigned char)name[0]))) {
        strings_format(arena, &entries, ZE "=%s", name);
    }
    return entries;
}

static struct gpu_names find_names(struct pool *pool, struct arena *arena,
                                   const struct gpu_options *options) {
    double timeout = TOOL_SECONDS * (options->timeout_scale > 0 ? options->timeout_scale : 1);
    bool has_others = getenv(CUDA) || getenv(ROCR) || getenv(HIP);
    /* To Level Zero an empty mask is none. */
    const char *mask = getenv(ZE);
    mask = mask && *mask ? mask : NULL;
    if (!options->names.count && !has_others && !mask) {
        return gpu_tools_ask(pool, arena, timeout);
    }
    enum gpu_vendor present = gpu_tools_vendor(pool, arena, timeout);
    if (options->names.count) {
        return (struct gpu_names){.names = options->names, .vendor = present};
    }
    if (mask && (present == VENDOR_INTEL || (present == VENDOR_UNKNOWN && !has_others))) {
        return (struct gpu_names){read_variable(arena, mask, NULL), VENDOR_INTEL,
                                  blame_variables(arena), false};
    }
    return has_others ? read_variables(arena, present) : gpu_tools_ask(pool, arena, timeout);
}

/* MIG instances have no numbers, and a UUID from the user does not tell its own. */
static const char *number_of(struct arena *arena, const struct gpu_names *found, size_t place) {
    const char *name = found->names.items[place];
    if (!name[strspn(name, "0123456789")]) {
        return name;
    }
    bool are_whole = found->is_complete;
    for (size_t i = 0; i < found->names.count; i++) {
        are_whole = are_whole && text_starts_with(found->names.items[i], "GPU-");
    }
    return are_whole ? arena_format(arena, "%zu", place) : NULL;
}

device_list gpus_find(struct pool *pool, struct arena *arena, const struct gpu_options *options,
                      const char **why_none) {
    struct gpu_names found = find_names(pool, arena, options);
    device_list devices = {0};
    for (size_t i = 0; i < found.names.count; i++) {
        struct device device = {
            .type = DEVICE_GPUS,
            .id = found.names.items[i],
            .number = number_of(arena, &found, i),
            .slots = options->tests_per_gpu ? options->tests_per_gpu : 1,
            .is_found = true,
            .visibility = visibility_of(arena, found.names.items[i], found.vendor),
        };
        /* People take these numbers from nvidia-smi. */
        if (options->names.count && !getenv("CUDA_DEVICE_ORDER") &&
            (found.vendor == VENDOR_NVIDIA || found.vendor == VENDOR_UNKNOWN)) {
            LIST_PUSH(arena, &device.visibility, "CUDA_DEVICE_ORDER=PCI_BUS_ID");
        }
        LIST_PUSH(arena, &devices, device);
    }
    *why_none = devices.count ? NULL : found.why_none;
    return devices;
}

void gpus_adopt(struct arena *arena, device_list devices) {
    enum gpu_vendor vendor = gpu_tools_vendor(NULL, arena, 0);
    for (size_t i = 0; i < devices.count; i++) {
        struct device *device = &devices.items[i];
        const char *name = tidy_name(arena, device->id);
        if (name && strcmp(device->type, DEVICE_GPUS) == 0) {
            device->visibility = visibility_of(arena, name, vendor);
        }
    }
}
