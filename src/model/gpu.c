#include "model/gpu.h"

#include "base/text.h"

const char *const GPU_PROFILERS[] = {"auto", "probe",   "nvprof",    "nsys",
                                     "ncu",  "rocprof", "rocprofv3", NULL};

static uint64_t sum(uint64_t one, uint64_t other) {
    return one > UINT64_MAX - other ? UINT64_MAX : one + other;
}

static void add_amount(struct gpu_amount *total, struct gpu_amount more) {
    total->calls = sum(total->calls, more.calls);
    total->nanoseconds = sum(total->nanoseconds, more.nanoseconds);
}

uint64_t gpu_nanoseconds(const struct gpu_usage *usage) {
    return sum(usage->nanoseconds[GPU_KERNEL], usage->nanoseconds[GPU_DEVICE_MEMORY]);
}

double gpu_to_seconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e9;
}

static struct gpu_kernel *find_kernel(struct gpu_tally *tally, const char *name) {
    struct gpu_kernel *kernel = table_get(&tally->by_name, name);
    if (!kernel) {
        name = text_repair(tally->arena, slice_of(name)).data;
        kernel = table_get(&tally->by_name, name);
    }
    if (!kernel) {
        kernel = ARENA_NEW(tally->arena, struct gpu_kernel, 1);
        kernel->name = arena_string(tally->arena, name);
        table_put(&tally->by_name, kernel->name, kernel);
        LIST_PUSH(tally->arena, &tally->kernels, kernel);
    }
    return kernel;
}

void gpu_tally_add(struct gpu_tally *tally, enum gpu_work work, const char *name,
                   struct gpu_amount amount) {
    add_amount(&tally->totals[work], amount);
    if (work == GPU_KERNEL) {
        add_amount(&find_kernel(tally, name)->amount, amount);
    }
}

void gpu_tally_merge(struct gpu_tally *tally, const struct gpu_tally *more, enum gpu_work work) {
    add_amount(&tally->totals[work], more->totals[work]);
    for (size_t i = 0; work == GPU_KERNEL && i < more->kernels.count; i++) {
        const struct gpu_kernel *kernel = more->kernels.items[i];
        add_amount(&find_kernel(tally, kernel->name)->amount, kernel->amount);
    }
}

void gpu_tally_add_usage(struct gpu_tally *tally, const struct gpu_usage *usage) {
    if (!usage->profiler) {
        return;
    }
    gpu_tally_credit(tally, usage->profiler);
    for (enum gpu_work work = 0; work < GPU_WORKS; work++) {
        add_amount(&tally->totals[work], (struct gpu_amount){0, usage->nanoseconds[work]});
    }
    for (size_t i = 0; i < usage->kernels.count; i++) {
        const struct gpu_kernel *kernel = &usage->kernels.items[i];
        add_amount(&find_kernel(tally, kernel->name)->amount, kernel->amount);
    }
}

void gpu_tally_credit(struct gpu_tally *tally, const char *profiler) {
    if (!strings_contain(tally->profilers, profiler)) {
        LIST_PUSH(tally->arena, &tally->profilers, profiler);
    }
}

uint64_t gpu_tally_nanoseconds(const struct gpu_tally *tally) {
    return sum(tally->totals[GPU_KERNEL].nanoseconds, tally->totals[GPU_DEVICE_MEMORY].nanoseconds);
}

static int longest_first(const void *left, const void *right) {
    const struct gpu_kernel *one = left;
    const struct gpu_kernel *other = right;
    if (one->amount.nanoseconds != other->amount.nanoseconds) {
        return one->amount.nanoseconds > other->amount.nanoseconds ? -1 : 1;
    }
    return strcmp(one->name, other->name);
}

struct gpu_usage gpu_tally_usage(const struct gpu_tally *tally) {
    struct gpu_usage usage = {0};
    if (!gpu_tally_nanoseconds(tally)) {
        return usage;
    }
    usage.profiler = strings_join(tally->arena, tally->profilers, ", ");
    for (enum gpu_work work = 0; work < GPU_WORKS; work++) {
        usage.nanoseconds[work] = tally->totals[work].nanoseconds;
    }
    for (size_t i = 0; i < tally->kernels.count; i++) {
        LIST_PUSH(tally->arena, &usage.kernels, *tally->kernels.items[i]);
    }
    LIST_SORT(usage.kernels, longest_first);
    return usage;
}

void gpu_tally_destroy(struct gpu_tally *tally) {
    table_destroy(&tally->by_name);
}
