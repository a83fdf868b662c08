#include "model/budget_judge.h"

#include "base/number.h"
#include "os/regex_search.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_NAMED_KERNELS = 5
};

static struct reading read_printed(struct arena *arena, const struct budget *budget,
                                   const struct step_cost *cost) {
    double worst = NAN;
    for (size_t i = 0; i < cost->printed.count; i++) {
        const struct measurement *printed = &cost->printed.items[i];
        double value = 0;
        if (strcmp(printed->name, budget->subject) != 0) {
            continue;
        }
        if (!number_parse_real(printed->value, &value)) {
            return (struct reading){.missing =
                                        arena_format(arena, "\"%s\" is \"%.60s\", not a number",
                                                     budget->subject, printed->value)};
        }
        worst = budget->is_floor ? fmin(worst, value) : fmax(worst, value);
    }
    if (cost->printed_more) {
        return (struct reading){.missing = "it printed more measurements than are kept"};
    }
    if (isnan(worst)) {
        return (struct reading){
            .missing = arena_format(arena, "it printed no measurement \"%s\"", budget->subject)};
    }
    return (struct reading){.value = worst};
}

static const char NO_GPU_TIME[] = "its GPU time was not measured";

static const char *describe_no_match(struct arena *arena, const char *pattern,
                                     gpu_kernel_list kernels) {
    string_list names = {0};
    for (size_t i = 0; i < kernels.count && i <= MOST_NAMED_KERNELS; i++) {
        const char *name = kernels.items[i].name;
        LIST_PUSH(arena, &names,
                  i == MOST_NAMED_KERNELS ? "..." : arena_format(arena, "%.80s", name));
    }
    return arena_format(arena, "no kernel matches \"%s\" (it ran %s)", pattern,
                        names.count ? strings_join(arena, names, "; ") : "none");
}

static struct reading read_kernels(struct arena *arena, const char *pattern,
                                   gpu_kernel_list kernels) {
    struct error err;
    struct regex *regex = regex_compile(pattern, REGEX_PYTHON, &err);
    if (!regex) {
        return (struct reading){.missing = arena_string(arena, err.message)};
    }
    uint64_t nanoseconds = 0;
    enum regex_answer answer = REGEX_ABSENT;
    for (size_t i = 0; i < kernels.count && answer != REGEX_GAVE_UP; i++) {
        answer = regex_search(regex, slice_of(kernels.items[i].name));
        nanoseconds += answer == REGEX_FOUND ? kernels.items[i].amount.nanoseconds : 0;
    }
    regex_free(regex);
    if (answer == REGEX_GAVE_UP) {
        return (struct reading){
            .missing = arena_format(arena, "the search for kernel \"%s\" took too long", pattern)};
    }
    return nanoseconds ? (struct reading){.value = gpu_to_seconds(nanoseconds)}
                       : (struct reading){.missing = describe_no_match(arena, pattern, kernels)};
}

static struct reading reading_if(bool is_known, double value, const char *otherwise) {
    return (struct reading){value, is_known ? NULL : otherwise};
}

struct reading budget_read(struct arena *arena, const struct budget *budget,
                           const struct step_cost *cost) {
    const struct usage *usage = &cost->usage;
    switch (budget->metric) {
    case METRIC_SECONDS:
        return reading_if(usage->measured, usage->seconds, "its time was not measured");
    case METRIC_CPU_SECONDS:
        return reading_if(usage->cpu_seconds > 0, usage->cpu_seconds,
                          "its CPU time was not measured");
    case METRIC_PEAK_MEMORY:
        return reading_if(usage->peak_memory > 0, (double)usage->peak_memory,
                          "its memory was not measured");
    case METRIC_GPU_SECONDS:
        return reading_if(cost->gpu.profiler, gpu_to_seconds(gpu_nanoseconds(&cost->gpu)),
                          NO_GPU_TIME);
    case METRIC_KERNEL_SECONDS:
        return cost->gpu.profiler ? read_kernels(arena, budget->subject, cost->gpu.kernels)
                                  : (struct reading){.missing = NO_GPU_TIME};
    case METRIC_INSTRUCTIONS:
    case METRIC_PRINTED:
        break;
    }
    return read_printed(arena, budget, cost);
}

struct unit {
    const char *name;
    double size;
};

/** The unit in which the budget was most likely written. The value is shown in the same. */
static struct unit unit_of(const struct budget *budget) {
    static const struct unit sizes[] = {{" GB", 1e9},     {" GiB", 0x1p30}, {" MB", 1e6},
                                        {" MiB", 0x1p20}, {" KB", 1e3},     {" KiB", 0x1p10}};
    if (budget_is_on_time(budget)) {
        return budget->limit < 1 ? (struct unit){" ms", 1e-3} : (struct unit){" s", 1};
    }
    for (size_t i = 0; budget->metric == METRIC_PEAK_MEMORY && i < COUNT_OF(sizes); i++) {
        if (budget->limit >= sizes[i].size && fmod(budget->limit * 10, sizes[i].size) == 0) {
            return sizes[i];
        }
    }
    return (struct unit){budget->metric == METRIC_PEAK_MEMORY ? " B" : "", 1};
}

/** To three digits, or as many more as tell it from the limit. */
static const char *describe_value(struct arena *arena, const struct budget *budget, double value) {
    struct unit unit = unit_of(budget);
    if (budget->metric == METRIC_PRINTED) {
        return arena_format(arena, "%.15g", value);
    }
    double shown = value / unit.size;
    double gap = fabs(shown - budget->limit / unit.size);
    int decimals = shown >= 100 ? 0 : shown >= 10 ? 1 : shown >= 1 ? 2 : 3;
    while (gap > 0 && decimals < 9 && gap < pow(10, -decimals)) {
        decimals++;
    }
    return arena_format(arena, "%.*f%s", decimals, shown, unit.name);
}

static const char *describe_cost(struct arena *arena, const struct budget *budget, double value) {
    const char *shown = describe_value(arena, budget, value);
    switch (budget->metric) {
    case METRIC_SECONDS:
        return arena_format(arena, "took %s", shown);
    case METRIC_CPU_SECONDS:
        return arena_format(arena, "took %s of CPU time", shown);
    case METRIC_PEAK_MEMORY:
        return arena_format(arena, "used %s of memory", shown);
    case METRIC_GPU_SECONDS:
        return arena_format(arena, "took %s of GPU time", shown);
    case METRIC_KERNEL_SECONDS:
        return arena_format(arena, "kernel \"%s\" took %s", budget->subject, shown);
    case METRIC_INSTRUCTIONS:
    case METRIC_PRINTED:
        break;
    }
    return arena_format(arena, "\"%s\" is %s", budget->subject, shown);
}

/** Names the budget without its limit, which may be tuned while the failure stays the same. */
static const char *name_of(struct arena *arena, const struct budget *budget) {
    static const char *const metrics[] = {
        [METRIC_SECONDS] = "seconds",         [METRIC_CPU_SECONDS] = "cpu_seconds",
        [METRIC_PEAK_MEMORY] = "peak_memory", [METRIC_GPU_SECONDS] = "gpu_seconds",
        [METRIC_KERNEL_SECONDS] = "kernel ",  [METRIC_PRINTED] = "measurement ",
    };
    return arena_format(arena, "%s%s%s", metrics[budget->metric],
                        budget->subject ? budget->subject : "", budget->is_floor ? " (floor)" : "");
}

static struct verdict miss(struct arena *arena, const struct budget *budget, enum cause_kind kind,
                           const char *actual) {
    struct unit unit = unit_of(budget);
    const char *side = budget->is_floor                   ? "more than "
                       : budget->metric == METRIC_PRINTED ? "less than "
                                                          : "";
    return (struct verdict){
        .status = STATUS_FAIL,
        .cause = {.kind = kind,
                  .subject = name_of(arena, budget),
                  .origin = budget->origin,
                  .actual = actual,
                  .expected = arena_format(arena, "%s%.12g%s", side, budget->limit / unit.size,
                                           unit.name)}};
}

static int compare_readings(const void *left, const void *right) {
    double one = ((const struct reading *)left)->value;
    double other = ((const struct reading *)right)->value;
    return (one > other) - (one < other);
}

struct verdict budget_judge(struct arena *arena, const struct budget *budget,
                            struct reading *readings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (readings[i].missing) {
            return miss(arena, budget, CAUSE_UNMEASURED, readings[i].missing);
        }
    }
    qsort(readings, count, sizeof *readings, compare_readings);
    double median = readings[(count - 1) / 2].value / 2 + readings[count / 2].value / 2;
    if (budget->is_floor ? median > budget->limit : median < budget->limit) {
        return (struct verdict){.status = STATUS_PASS};
    }
    const char *what = describe_cost(arena, budget, median);
    return miss(arena, budget, CAUSE_BUDGET,
                count > 1 ? arena_format(arena, "%s (the median of %zu runs)", what, count) : what);
}
