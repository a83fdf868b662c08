/* Asks the vendors' tools which GPUs there are. gpus.c calls it. */
#pragma once

#include "process/pool/pool.h"

enum gpu_vendor {
    VENDOR_UNKNOWN,
    VENDOR_NVIDIA,
    VENDOR_AMD,
    VENDOR_INTEL,
};

struct gpu_names {
    string_list names; /**< As the vendor's variable takes them. */
    enum gpu_vendor vendor;
    const char *why_none;
    bool is_complete; /**< These are all of the machine's, in the tool's order. */
};

/** The GPUs of the first tool that lists any. Each gets `timeout` seconds. */
struct gpu_names gpu_tools_ask(struct pool *pool, struct arena *arena, double timeout);

/** Whose GPUs the machine has, by its drivers, or else by the tools in PATH. Only if those are of
 *  several vendors are the tools asked, and with no `pool` the vendor is then unknown. */
enum gpu_vendor gpu_tools_vendor(struct pool *pool, struct arena *arena, double timeout);

/** Whether PATH has one of the tools. */
bool gpu_tools_exist(struct arena *arena);
