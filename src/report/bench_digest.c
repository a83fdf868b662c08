#include "report/bench_digest.h"

#include "base/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void bench_digest_observe(struct bench_digest *digest, const struct event *event) {
    const struct result *result = event->result;
    if (event->kind == EVENT_RESULT && result->reason) {
        LIST_PUSH(&digest->arena, &digest->results,
                  (struct result){.id = arena_string(&digest->arena, result->id),
                                  .status = result->status,
                                  .reason = arena_string(&digest->arena, result->reason)});
    } else if (event->kind == EVENT_RESULT && status_fails(result->status)) {
        LIST_PUSH(&digest->arena, &digest->results,
                  (struct result){.id = arena_string(&digest->arena, result->id),
                                  .status = result->status,
                                  .reason = status_name(result->status)});
    }
}

static int compare_rows(const void *left, const void *right) {
    const struct comparison *one = *(const struct comparison *const *)left;
    const struct comparison *other = *(const struct comparison *const *)right;
    if (one->estimate.trend != other->estimate.trend) {
        return one->estimate.trend > other->estimate.trend ? 1 : -1;
    }
    if (comparison_loss(one) != comparison_loss(other)) {
        return comparison_loss(one) < comparison_loss(other) ? 1 : -1;
    }
    int by_id = strcmp(one->id, other->id);
    return by_id ? by_id : strcmp(one->metric, other->metric);
}

static int compare_remarks(const void *left, const void *right) {
    const struct bench_remark *one = left;
    const struct bench_remark *other = right;
    int by_id = strcmp(one->id, other->id);
    return by_id ? by_id : strcmp(one->reason, other->reason);
}

static void sort_remarks(remark_list remarks) {
    if (remarks.count) {
        qsort(remarks.items, remarks.count, sizeof *remarks.items, compare_remarks);
    }
}

void bench_digest_finish(struct bench_digest *digest, const struct run *run) {
    struct arena *arena = &digest->arena;
    struct table compared = {0};
    for (size_t i = 0; i < run->comparisons.count; i++) {
        LIST_PUSH(arena, &digest->rows, run->comparisons.items[i]);
        table_put(&compared, run->comparisons.items[i]->id, digest);
    }
    if (digest->rows.count) {
        qsort(digest->rows.items, digest->rows.count, sizeof(struct comparison *), compare_rows);
    }
    for (size_t i = 0; i < digest->results.count; i++) {
        const struct result *result = &digest->results.items[i];
        bool failed = status_fails(result->status) && result->status != STATUS_NOT_RUN;
        remark_list *remarks = failed ? &digest->failures : &digest->uncompared;
        if (!table_get(&compared, result->id)) {
            LIST_PUSH(arena, remarks, (struct bench_remark){result->id, result->reason});
        }
    }
    for (enum side side = 0; side < SIDES; side++) {
        string_list ids = run->bench->only_in[side];
        for (size_t i = 0; i < ids.count; i++) {
            LIST_PUSH(arena, &digest->uncompared,
                      (struct bench_remark){ids.items[i],
                                            side == SIDE_OLD ? "only in OLD" : "only in NEW"});
        }
    }
    sort_remarks(digest->failures);
    sort_remarks(digest->uncompared);
    table_destroy(&compared);
}

void bench_digest_destroy(struct bench_digest *digest) {
    arena_destroy(&digest->arena);
}

const char *bench_digest_tally(struct bench_digest *digest, const struct run *run) {
    struct buffer text = {0};
    for (enum trend trend = 0; trend < TREND_COUNT; trend++) {
        size_t count = comparisons_count(run->comparisons, trend);
        if (count) {
            buffer_format(&text, "%s%zu %s", text.length ? ", " : "", count, trend_name(trend));
        }
    }
    buffer_add(&text, text.length ? "" : "nothing was compared");
    if (digest->failures.count) {
        buffer_format(&text, "; %zu test%s failed in NEW", digest->failures.count,
                      number_plural(digest->failures.count));
    }
    if (run->problems.count) {
        buffer_format(&text, "; %zu problem%s outside the tests", run->problems.count,
                      number_plural(run->problems.count));
    }
    return buffer_finish(&text, &digest->arena);
}

const char *bench_outcome(const struct run *run) {
    if (run_has_passed(run)) {
        return comparisons_count(run->comparisons, TREND_INCONCLUSIVE) ? "INCONCLUSIVE" : "PASSED";
    }
    return run->failures > run->counts[STATUS_NOT_RUN] || run_is_complete(run) ? "FAILED"
                                                                               : "INCOMPLETE";
}

struct number_text bench_amount(double value, enum unit unit) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    struct number_text out;
    if (unit == UNIT_BYTES) {
        return number_size((uint64_t)fmin(value, 0x1p62));
    }
    if (unit == UNIT_AS_PRINTED) {
        snprintf(out.text, sizeof out.text, "%.*g", value >= 1e3 && value < 1e9 ? 9 : 4,
                 value >= 1e3 ? round(value) : value);
        return out;
    }
    size_t step = 0;
    for (; value > 0 && value < 0.9995 && step < 3; step++) {
        value *= 1000;
    }
    snprintf(out.text, sizeof out.text, "%.*f %s", (value < 9.995) + (value < 99.95), value,
             units[step]);
    return out;
}

const char *bench_interval(struct arena *arena, const struct estimate *estimate) {
    return estimate->bounded
               ? arena_format(arena, "%s to %s", comparison_change(estimate->low).text,
                              comparison_change(estimate->high).text)
               : "too few pairs";
}

const char *bench_advice(struct arena *arena, const struct bench *bench,
                         const struct comparison *comparison) {
    const struct estimate *estimate = &comparison->estimate;
    size_t needed = estimate->pairs_needed;
    bool was_timed =
        bench->max_seconds > 0 && comparison->samples[SIDE_OLD].count < bench->max_pairs;
    double limit = 1 + bench->threshold;
    bool is_safe = estimate->bounded && (comparison->more_is_better ? estimate->low >= 1 / limit
                                                                    : estimate->high <= limit);
    struct buffer text = {0};
    buffer_add(&text, is_safe ? "it is not slower; " : "");
    if (needed) {
        buffer_format(&text, "about %zu pairs should settle it", needed);
        buffer_add(&text, was_timed ? ": raise --max-time" : "");
        if (needed > bench->max_pairs) {
            buffer_format(&text, "%s --max-pairs %zu", was_timed ? ", with" : ":", needed);
        }
    } else {
        buffer_add(&text, "more pairs will hardly settle it; less noise might");
    }
    double reach =
        estimate->bounded && estimate->low > 0 ? fmax(estimate->high, 1 / estimate->low) : 2;
    if (reach < 2) {
        buffer_format(&text, "; it is within --threshold %.0f%%", ceil(100 * (reach - 1)));
    }
    return buffer_finish(&text, arena);
}

const char *bench_kernel_change(struct arena *arena, const struct kernel_change *change) {
    struct number_text old = bench_amount(change->seconds[SIDE_OLD], UNIT_SECONDS);
    struct number_text new = bench_amount(change->seconds[SIDE_NEW], UNIT_SECONDS);
    if (change->seconds[SIDE_OLD] <= 0) {
        return arena_format(arena, "only in NEW, %s", new.text);
    }
    if (change->seconds[SIDE_NEW] <= 0) {
        return arena_format(arena, "only in OLD, %s", old.text);
    }
    return arena_format(
        arena, "%s to %s, %s", old.text, new.text,
        comparison_change(change->seconds[SIDE_NEW] / change->seconds[SIDE_OLD]).text);
}
