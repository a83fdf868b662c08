/* Asks nvidia-smi, amd-smi and rocm-smi which GPUs there are. gpus.c calls it. */
#pragma once

#include "process/pool/pool.h"

enum gpu_vendor {
    VENDOR_UNKNOWN,
    VENDOR_NVIDIA,
    VENDOR_AMD,
};

struct gpu_names {
    string_list names; /**< As CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES takes them. */
    enum gpu_vendor vendor;
    const char *why_none;
};

/** The GPUs of the first tool that lists any. Each gets `timeout` seconds. */
struct gpu_names gpu_tools_ask(struct pool *pool, struct arena *arena, double timeout);

/** Whether PATH has one of the tools. */
bool gpu_tools_exist(struct arena *arena);
