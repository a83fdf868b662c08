#include "drivers/bench/profiling.h"

#include "base/text.h"
#include "drivers/bench/functions.h"

#include <math.h>

/* About the most by which callgrind slows one thread. */
static const double VALGRIND_SLOWDOWN = 100;

/* Instructions that grew by less than this share of a loss are not its cause. */
static const double LEAST_SHARE_OF_LOSS = 0.25;

void profiling_adjust(struct job *job, const char *counter, bool names_functions) {
    job->instruments.counter = counter;
    job->instruments.names_functions = names_functions;
    job->times_gpu = false;
    if (string_equal(counter, COUNTER_VALGRIND)) {
        job->limit.seconds *= VALGRIND_SLOWDOWN;
        job->limit.after_match *= VALGRIND_SLOWDOWN;
    }
}

void profiling_take(struct profiling *profiling, struct arena *arena, enum side side,
                    const struct result *result) {
    struct instruction_count *count = &profiling->now[side];
    *count = result->instructions;
    count->functions = (function_counts){0};
    for (size_t i = 0; i < result->instructions.functions.count; i++) {
        struct function_count function = result->instructions.functions.items[i];
        function.name = arena_string(arena, function.name);
        function.file = function.file ? arena_string(arena, function.file) : NULL;
        LIST_PUSH(arena, &count->functions, function);
    }
}

static void note_missed(struct profiling *profiling, struct arena *arena, enum side side) {
    const char *note = arena_format(
        arena, "the count of %s lacks a process that was killed, or that outlived the test",
        side_name(side));
    if (!strings_contain(profiling->notes, note)) {
        LIST_PUSH(arena, &profiling->notes, note);
    }
}

void profiling_end_pair(struct profiling *profiling, struct standard *standard, bool is_compared) {
    const struct instruction_count *now = profiling->now;
    double old = (double)now[SIDE_OLD].total;
    double new = (double)now[SIDE_NEW].total;
    if (now[SIDE_OLD].functions.count && now[SIDE_NEW].functions.count) {
        function_counts profiles[SIDES] = {now[SIDE_OLD].functions, now[SIDE_NEW].functions};
        profiling->functions = functions_blame(standard->arena, profiles);
        profiling->ratio = new / old;
        profiling->has_tried = true;
    }
    if (!is_compared) {
        return;
    }
    for (enum side side = 0; side < SIDES; side++) {
        if (now[side].missed_processes) {
            note_missed(profiling, standard->arena, side);
        }
    }
    size_t metric = (size_t)(metrics_find_count(standard->metrics) - standard->metrics.items);
    profiling->counting.sequence.rule = standard_rule_for(standard, metric, 1);
    counting_add(&profiling->counting, standard->arena, old, new);
}

const struct comparison *profiling_comparison(const struct profiling *profiling,
                                              const struct standard *standard, const char *id,
                                              const char *counter) {
    struct arena *arena = standard->arena;
    const struct counting *counting = &profiling->counting;
    if (!counting->sequence.samples[SIDE_OLD].count) {
        return NULL;
    }
    struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);
    *comparison = (struct comparison){.id = id,
                                      .metric = "instructions",
                                      .unit = UNIT_INSTRUCTIONS,
                                      .estimate = counting_estimate(counting),
                                      .threshold = metrics_find_count(standard->metrics)->threshold,
                                      .counter = counter};
    for (enum side side = 0; side < SIDES; side++) {
        comparison->samples[side] = counting->sequence.samples[side];
        comparison->medians[side] = sequential_median(comparison->samples[side]);
    }
    strings_extend(arena, &comparison->notes, profiling->notes);
    return comparison;
}

/* What runs on a GPU is explained by kernels. */
bool profiling_can_explain(const struct comparison *comparison) {
    return comparison->estimate.trend == TREND_SLOWER && comparison->unit != UNIT_BYTES &&
           !string_equal(comparison->metric, "gpu_seconds") &&
           !text_starts_with(comparison->metric, COMPARISON_KERNEL);
}

void profiling_explain(const struct profiling *profiling, struct arena *arena,
                       struct comparison *comparison) {
    if (comparison->estimate.trend == TREND_SLOWER && comparison->unit == UNIT_BYTES) {
        LIST_PUSH(arena, &comparison->notes,
                  "--explain does not profile memory; `tare run --profile heap` does");
    }
    if (!profiling_can_explain(comparison)) {
        return;
    }
    if (profiling->ratio <= 0) {
        strings_format(arena, &comparison->notes, "it was not profiled: %s",
                       profiling->failure ? profiling->failure : "its runs ended first");
        return;
    }
    comparison->functions = profiling->functions;
    if (text_starts_with(comparison->metric, "benchmark:")) {
        LIST_PUSH(arena, &comparison->notes,
                  "these functions are of the whole program, whose framework may repeat each "
                  "side's benchmarks a different number of times");
    } else if (log(profiling->ratio) < LEAST_SHARE_OF_LOSS * log(comparison_loss(comparison))) {
        strings_format(arena, &comparison->notes,
                       "its instructions changed by %s in all, so look also at caches, waiting, "
                       "the kernel and the GPU",
                       comparison_change(profiling->ratio).text);
    }
}
