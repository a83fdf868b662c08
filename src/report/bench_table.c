#include "report/bench_table.h"

#include <math.h>
#include <stdio.h>

static int compare_rows(const void *left, const void *right) {
    const struct comparison *one = *(const struct comparison *const *)left;
    const struct comparison *other = *(const struct comparison *const *)right;
    if (one->estimate.trend != other->estimate.trend) {
        return one->estimate.trend > other->estimate.trend ? 1 : -1;
    }
    if (one->estimate.trend == TREND_SAME && !one->notes.count != !other->notes.count) {
        return one->notes.count ? -1 : 1;
    }
    if (comparison_loss(one) != comparison_loss(other)) {
        return comparison_loss(one) < comparison_loss(other) ? 1 : -1;
    }
    int by_id = strcmp(one->id, other->id);
    return by_id ? by_id : strcmp(one->metric, other->metric);
}

size_t bench_count_unremarkable(comparison_list rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        count += rows.items[i]->estimate.trend == TREND_SAME && !rows.items[i]->notes.count;
    }
    return count;
}

static int compare_remarks(const void *left, const void *right) {
    const struct bench_remark *one = left;
    const struct bench_remark *other = right;
    int by_id = strcmp(one->id, other->id);
    return by_id ? by_id : strcmp(one->reason, other->reason);
}

static void sort_remarks(remark_list remarks) {
    LIST_SORT(remarks, compare_remarks);
}

static const char *tally(struct arena *arena, const struct run *run, size_t failures) {
    struct buffer text = {0};
    for (enum trend trend = 0; trend < TREND_COUNT; trend++) {
        size_t count = comparisons_count(run->comparisons, trend);
        if (count) {
            buffer_format(&text, "%s%zu %s", text.length ? ", " : "", count, trend_name(trend));
        }
    }
    buffer_add(&text, text.length ? "" : "nothing was compared");
    if (failures) {
        buffer_format(&text, "; %zu test%s failed in NEW", failures, number_plural(failures));
    }
    if (run->fail_on_missing && run->missing.count) {
        buffer_format(&text, "; %zu missing in NEW", run->missing.count);
    }
    if (run->problems.count) {
        buffer_format(&text, "; %zu problem%s outside the tests", run->problems.count,
                      number_plural(run->problems.count));
    }
    return buffer_finish(&text, arena);
}

static const char *describe_counter(struct arena *arena, comparison_list rows) {
    for (size_t i = 0; i < rows.count; i++) {
        const char *counter = rows.items[i]->counter;
        if (counter) {
            return arena_format(arena,
                                "Instructions were counted by %s. A count does not see caches, "
                                "waiting, the kernel or the GPU.",
                                string_equal(counter, "valgrind") ? "valgrind"
                                                                  : "the hardware's counters");
        }
    }
    return NULL;
}

struct bench_table bench_table(struct arena *arena, const struct digest *digest,
                               const struct run *run) {
    struct bench_table table = {0};
    struct table compared = {0};
    for (size_t i = 0; i < run->comparisons.count; i++) {
        LIST_PUSH(arena, &table.rows, run->comparisons.items[i]);
        table_put(&compared, run->comparisons.items[i]->id, &table);
    }
    LIST_SORT(table.rows, compare_rows);
    for (size_t i = 0; i < digest->all.count; i++) {
        const struct digest_line *line = digest->all.items[i];
        bool failed = status_fails(line->status) && line->status != STATUS_NOT_RUN;
        remark_list *remarks = failed ? &table.failures : &table.uncompared;
        if ((line->reason || status_fails(line->status)) && !table_get(&compared, line->id)) {
            LIST_PUSH(arena, remarks,
                      (struct bench_remark){line->id, line->reason ? line->reason
                                                                   : status_name(line->status)});
        }
    }
    for (enum side side = 0; side < SIDES; side++) {
        string_list ids = run->bench.only_in[side];
        for (size_t i = 0; i < ids.count; i++) {
            LIST_PUSH(arena, &table.uncompared,
                      (struct bench_remark){ids.items[i],
                                            side == SIDE_OLD ? "only in OLD" : "only in NEW"});
        }
    }
    sort_remarks(table.failures);
    sort_remarks(table.uncompared);
    table_destroy(&compared);
    table.counting = describe_counter(arena, table.rows);
    table.tally = tally(arena, run, table.failures.count);
    return table;
}

static struct number_text describe_count(double count) {
    static const char *const prefixes[] = {"", " k", " M", " G", " T"};
    struct number_text out;
    size_t step = 0;
    for (; count >= 999.5 && step + 1 < COUNT_OF(prefixes); step++) {
        count /= 1000;
    }
    snprintf(out.text, sizeof out.text, "%.*f%s", step ? (count < 9.995) + (count < 99.95) : 0,
             count, prefixes[step]);
    return out;
}

struct number_text bench_amount(double value, enum unit unit) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    struct number_text out;
    if (unit == UNIT_BYTES) {
        return number_size((uint64_t)fmin(value, 0x1p62));
    }
    if (unit == UNIT_INSTRUCTIONS) {
        return describe_count(value);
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
    struct buffer text = {0};
    buffer_add(&text, comparison_may_be_slower(comparison, bench) ? "" : "it is not slower; ");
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

static const char *describe_change(struct arena *arena, const double amounts[SIDES],
                                   enum unit unit) {
    struct number_text old = bench_amount(amounts[SIDE_OLD], unit);
    struct number_text new = bench_amount(amounts[SIDE_NEW], unit);
    const char *what = unit == UNIT_INSTRUCTIONS ? " instructions" : "";
    if (amounts[SIDE_OLD] <= 0) {
        return arena_format(arena, "only in NEW, %s%s", new.text, what);
    }
    if (amounts[SIDE_NEW] <= 0) {
        return arena_format(arena, "only in OLD, %s%s", old.text, what);
    }
    return arena_format(arena, "%s to %s%s, %s", old.text, new.text, what,
                        comparison_change(amounts[SIDE_NEW] / amounts[SIDE_OLD]).text);
}

const char *bench_kernel_change(struct arena *arena, const struct kernel_change *change) {
    return describe_change(arena, change->seconds, UNIT_SECONDS);
}

const char *bench_function_change(struct arena *arena, const struct function_change *change) {
    return describe_change(arena, change->instructions, UNIT_INSTRUCTIONS);
}

const char *bench_function_name(struct arena *arena, const struct function_change *change) {
    return !change->file ? change->name
           : change->line
               ? arena_format(arena, "%s (%s:%u)", change->name, change->file, change->line)
               : arena_format(arena, "%s (%s)", change->name, change->file);
}
