#include "report/terminal/gpu.h"
#include "base/escape.h"
#include "report/quote.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_NAME_BYTES = 100 /**< A template's name can run to thousands. */
};

struct number_text gpu_duration(uint64_t nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms"};
    double amount = (double)nanoseconds;
    for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
        if (amount < 999.5) {
            struct number_text out;
            snprintf(out.text, sizeof out.text, "%.3g %s", amount, units[unit]);
            return out;
        }
        amount /= 1000;
    }
    return number_duration(amount);
}

static void print_kernels(struct screen *screen, const struct gpu_usage *usage, const char *indent,
                          size_t most) {
    gpu_kernel_list kernels = usage->kernels;
    screen_print(screen, INK_FAINT, "%s%10s %7s %9s %10s  kernel", indent, "time", "share", "calls",
                 "each");
    screen_print(screen, INK_PLAIN, "\n");
    for (size_t i = 0; i < kernels.count && i < most; i++) {
        struct gpu_amount amount = kernels.items[i].amount;
        screen_print(screen, INK_PLAIN, "%s%10s %6.1f%% %9" PRIu64 " %10s  ", indent,
                     gpu_duration(amount.nanoseconds).text,
                     100 * (double)amount.nanoseconds / (double)gpu_nanoseconds(usage),
                     amount.calls,
                     gpu_duration(amount.nanoseconds / (amount.calls ? amount.calls : 1)).text);
        const char *name = kernels.items[i].name;
        struct slice start = quote_start(name, MOST_NAME_BYTES);
        escape_line(&screen->pending, start);
        screen_print(screen, INK_PLAIN, "%s\n", name[start.length] ? "..." : "");
    }
    if (kernels.count > most) {
        screen_print(screen, INK_PLAIN, "%s  and %zu more, which --json lists\n", indent,
                     kernels.count - most);
    }
}

void gpu_print(struct screen *screen, const struct gpu_usage *usage, const char *indent,
               size_t most) {
    static const char *const labels[] = {[GPU_KERNEL] = "  kernels",
                                         [GPU_DEVICE_MEMORY] = "  fills, copies",
                                         [GPU_HOST_COPY] = "host copies"};
    screen_print(screen, INK_PLAIN, "%s%-16s%s (%s)\n", indent, "GPU time",
                 gpu_duration(gpu_nanoseconds(usage)).text, screen_safe(screen, usage->profiler));
    for (enum gpu_work work = 0; work < GPU_WORKS; work++) {
        if (usage->nanoseconds[work]) {
            screen_print(screen, INK_PLAIN, "%s%-16s%s\n", indent, labels[work],
                         gpu_duration(usage->nanoseconds[work]).text);
        }
    }
    if (usage->kernels.count) {
        print_kernels(screen, usage, indent, most);
    }
}
