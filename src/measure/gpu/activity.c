#include "measure/gpu/activity.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* nvprof spells a direction HtoD or AtoH, and the others spell it out. */
static enum gpu_work classify_copy(const char *direction) {
    bool has_host = strcasestr(direction, "host") || strcasestr(direction, "Hto") ||
                    strcasestr(direction, "toH");
    return has_host ? GPU_HOST_COPY : GPU_DEVICE_MEMORY;
}

enum gpu_work activity_classify(const char *name) {
    if (starts_with(name, "[CUDA Unified Memory") || starts_with(name, "[Unified Memory") ||
        starts_with(name, "[Range ") || starts_with(name, "[Marker]")) {
        return GPU_WORKS;
    }
    if (starts_with(name, "[CUDA memcpy")) {
        return classify_copy(name);
    }
    bool is_fill = starts_with(name, "[CUDA memset") || starts_with(name, "__amd_rocclr_");
    return is_fill ? GPU_DEVICE_MEMORY : GPU_KERNEL;
}

enum gpu_work activity_classify_rocm(const char *name) {
    /* The first version gives its asynchronous copies no direction. */
    if (strings_contain(STRINGS("HOST_TO_DEVICE", "DEVICE_TO_HOST", "HOST_TO_HOST",
                                "CopyHostToDevice", "CopyHostToDevice2D", "CopyDeviceToHost",
                                "CopyDeviceToHost2D", "CopyHostToHost", "async-copy"),
                        name)) {
        return GPU_HOST_COPY;
    }
    if (strings_contain(STRINGS("DEVICE_TO_DEVICE", "CopyDeviceToDevice", "CopyDeviceToDevice2D",
                                "CopyImage", "CopyImageToBuffer", "CopyBufferToImage", "FillBuffer",
                                "FillImage"),
                        name)) {
        return GPU_DEVICE_MEMORY;
    }
    /* A wait for other work, and a row with no time. */
    if (strings_contain(STRINGS("<barrier packet>", "Unknown command type"), name)) {
        return GPU_WORKS;
    }
    return text_starts_with(name, "MEMORY_COPY_") ? classify_copy(name) : activity_classify(name);
}

bool activity_is_cut(const char *name) {
    return name[0] == '[' && !strchr(name, ']');
}

size_t activity_name_length(const char *name) {
    const char *open = strrchr(name, '[');
    size_t digits = open ? strspn(open + 1, "0123456789") : 0;
    bool is_numbered =
        digits && open > name + 1 && open[-1] == ' ' && strcmp(open + 1 + digits, "]") == 0;
    return is_numbered ? (size_t)(open - 1 - name) : strlen(name);
}

bool activity_is_rocm_api(const char *name) {
    static const char *const prefixes[] = {"hip", "__hip", "roctx", "nccl"};
    if (strpbrk(name, "(<. ")) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(name, prefixes[i], length) == 0 && isupper((unsigned char)name[length])) {
            return !strstr(name, "Kernel_");
        }
    }
    return strings_contain(
               STRINGS("KERNEL_DISPATCH", "MEMORY_COPY", "MEMORY_ALLOCATION", "SCRATCH_MEMORY"),
               name) ||
           starts_with(name, "hsa_") || strstr(name, "_API");
}

bool activity_is_rocm_api_file(const char *file_name) {
    static const char *const marks[] = {"hip_stats.",
                                        "hsa_stats.",
                                        "roctx_stats.",
                                        "api_stats.",
                                        "domain_stats.",
                                        "scratch_memory_stats.",
                                        "memory_allocation_stats."};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (strcasestr(file_name, marks[i])) {
            return true;
        }
    }
    return false;
}
