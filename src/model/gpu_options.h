/* How a request wants GPUs to be found and shared out. machine/ acts on it. */
#pragma once

#include "base/list.h"

/** A zeroed one is the default. */
struct gpu_options {
    string_list names;      /**< Of --gpus; if there are any, nothing is looked for. */
    unsigned per_test;      /**< For tests that do not say. */
    unsigned tests_per_gpu; /**< 0 counts as 1. */
    bool skips_unavailable;
    double timeout_scale; /**< On the time that a vendor's tool gets; 0 counts as 1. */
};
