/* GPU time: the sum of kernels, fills and copies within the device. measure/gpu/ adds it up for
 * results to carry. It is kept in whole nanoseconds, so that sums are exact. */
#pragma once

#include "base/list.h"
#include "base/table.h"

enum gpu_work {
    GPU_KERNEL,
    GPU_DEVICE_MEMORY, /**< A fill, or a copy within or between devices. */
    GPU_HOST_COPY,     /**< To or from the host. It is no part of GPU time. */
    GPU_WORKS,
};

struct gpu_amount {
    uint64_t calls;
    uint64_t nanoseconds;
};

struct gpu_kernel {
    const char *name; /**< Valid UTF-8. */
    struct gpu_amount amount;
};

typedef LIST(struct gpu_kernel) gpu_kernel_list;

/** If `profiler` is NULL nothing was measured, and the rest means nothing. */
struct gpu_usage {
    const char *profiler; /**< What measured it: "nsys", "OpenCL probe". */
    uint64_t nanoseconds[GPU_WORKS];
    gpu_kernel_list kernels; /**< The longest first. */
};

/** Kernels, fills and copies within the device. */
uint64_t gpu_nanoseconds(const struct gpu_usage *usage);

double gpu_to_seconds(uint64_t nanoseconds);

/** Adds up work by kind, and kernels by name. Start with only `arena` set. Sums stop at
 *  UINT64_MAX. */
struct gpu_tally {
    struct arena *arena;
    string_list profilers;
    struct gpu_amount totals[GPU_WORKS];
    LIST(struct gpu_kernel *) kernels;
    struct table by_name;
};

/** `name` is that of a kernel, and is copied; other work needs none. */
void gpu_tally_add(struct gpu_tally *tally, enum gpu_work work, const char *name,
                   struct gpu_amount amount);

/** Adds one kind of work from another tally. */
void gpu_tally_merge(struct gpu_tally *tally, const struct gpu_tally *more, enum gpu_work work);

void gpu_tally_add_usage(struct gpu_tally *tally, const struct gpu_usage *usage);

/** Notes that `profiler`, which is not copied, measured some of it. */
void gpu_tally_credit(struct gpu_tally *tally, const char *profiler);

uint64_t gpu_tally_nanoseconds(const struct gpu_tally *tally);

/** The sums, in the tally's arena. With no GPU time at all, they count as not measured. */
struct gpu_usage gpu_tally_usage(const struct gpu_tally *tally);

void gpu_tally_destroy(struct gpu_tally *tally);

/** The choices of --profiler, ended by NULL. */
extern const char *const GPU_PROFILERS[];

/* A file that each vendor's driver makes. */
#define GPU_DRIVER_NVIDIA "/dev/nvidiactl"
#define GPU_DRIVER_AMD "/dev/kfd"
