/* Any bytes as a profiler's CSV: the reader must refuse them, or give sums that agree. */
#include "fuzz.h"
#include "measure/gpu/profile.h"

void fuzz_profiles(const struct input *input) {
    struct gpu_tally tally = {.arena = input->arena};
    string_list warnings = {0};
    if (profile_parse(input->bytes, "a.csv", &tally, &warnings, input->err)) {
        struct gpu_usage usage = gpu_tally_usage(&tally);
        uint64_t sum = 0;
        for (size_t i = 0; i < usage.kernels.count; i++) {
            sum += usage.kernels.items[i].amount.nanoseconds;
        }
        if (sum != usage.nanoseconds[GPU_KERNEL] || !usage.profiler != !gpu_nanoseconds(&usage)) {
            abort();
        }
    }
    gpu_tally_destroy(&tally);
}
