#include "report/terminal/run_diff.h"

#include "base/escape.h"
#include "base/number.h"
#include "report/terminal/view.h"
#include "store/record.h"

static const char *id_of(struct pair pair) {
    return pair.new ? pair.new->id : pair.old->id;
}

/* The tests speak for their own stage, and a dashboard's trouble says nothing of the code. */
const struct stage *run_diff_lost_stage(const struct run_diff *comparison) {
    const struct run *new = comparison->new;
    for (size_t i = 0; i < new->stages.count; i++) {
        const struct stage *stage = new->stages.items[i];
        if (stage_fails_run(stage) && stage->kind != STAGE_SUBMIT &&
            (stage->kind != STAGE_TEST || !new->tests.count) &&
            (stage->kind <= STAGE_TEST || stage->result.status != STATUS_NOT_RUN)) {
            return stage;
        }
    }
    return NULL;
}

const char *run_diff_doubt(const struct run_diff *comparison) {
    return comparison->new->problems.count     ? "has a problem outside its tests"
           : !run_is_complete(comparison->new) ? "is not complete"
                                               : NULL;
}

bool run_diff_fails(const struct run_diff *comparison, bool fail_on_missing) {
    return comparison->changes[CHANGE_BROKE].count || run_diff_lost_stage(comparison) ||
           (fail_on_missing && comparison->missing.count);
}

static void print_pairs(struct screen *screen, const char *title, pair_list pairs) {
    if (pairs.count) {
        screen_print(screen, INK_PLAIN, "\n%s (%zu):\n", title, pairs.count);
    }
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair pair = pairs.items[i];
        screen_print(screen, INK_PLAIN, "  ");
        screen_quote(screen, id_of(pair));
        screen_print(screen, INK_PLAIN, ": ");
        if (pair.old) {
            view_outcome(screen, pair.old);
        }
        screen_print(screen, INK_PLAIN, "%s", pair.old && pair.new ? " -> " : "");
        if (pair.new) {
            view_outcome(screen, pair.new);
        }
        screen_print(screen, INK_PLAIN, "\n");
    }
}

static double cost_of(const struct result *result, bool is_time) {
    return is_time ? result->usage.seconds : (double)result->usage.peak_memory;
}

static struct number_text describe_cost(const struct result *result, bool is_time) {
    return is_time ? number_duration(result->usage.seconds)
                   : number_size(result->usage.peak_memory);
}

static void print_costs(struct screen *screen, pair_list pairs, bool is_time) {
    if (pairs.count) {
        screen_print(screen, INK_PLAIN,
                     "\nLargest changes of %s (single samples, which noise alone can move):\n",
                     is_time ? "time" : "peak memory");
    }
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair pair = pairs.items[i];
        screen_print(screen, INK_PLAIN, "  %9s -> %-9s %7.2fx  ",
                     describe_cost(pair.old, is_time).text, describe_cost(pair.new, is_time).text,
                     cost_of(pair.new, is_time) / cost_of(pair.old, is_time));
        screen_quote(screen, id_of(pair));
        screen_print(screen, INK_PLAIN, "\n");
    }
}

static void print_side(struct screen *screen, const char *label, const struct run *run) {
    screen_print(screen, INK_PLAIN, "%s: ", label);
    view_run_title(screen, run);
    screen_print(screen, INK_PLAIN, "%s", run->tests.count ? ": " : "");
    view_counts(screen, run);
    screen_print(screen, INK_PLAIN, "\n");
}

void run_diff_print(const struct run_diff *comparison, bool fail_on_missing,
                    struct screen *screen) {
    const pair_list *changes = comparison->changes;
    print_side(screen, "Old", comparison->old);
    print_side(screen, "New", comparison->new);
    print_pairs(screen, "New", comparison->added);
    print_pairs(screen, "Missing", comparison->missing);
    print_costs(screen, comparison->time, true);
    print_costs(screen, comparison->memory, false);
    print_pairs(screen, "Fixed", changes[CHANGE_FIXED]);
    print_pairs(screen, "Failed, and now skipped", changes[CHANGE_SKIPPED]);
    print_pairs(screen, "Fails in another way", changes[CHANGE_CHANGED]);
    print_pairs(screen, "Broke", changes[CHANGE_BROKE]);
    bool fails = run_diff_fails(comparison, fail_on_missing);
    screen_print(screen, INK_PLAIN, "\n");
    bool is_unsure = run_diff_doubt(comparison) != NULL;
    screen_print(screen, fails || is_unsure ? INK_BAD : INK_GOOD,
                 fails       ? "WORSE"
                 : is_unsure ? "UNKNOWN"
                             : "NO WORSE");
    const struct stage *lost = run_diff_lost_stage(comparison);
    if (lost) {
        screen_print(screen, INK_PLAIN, ", since [");
        screen_quote(screen, lost->name);
        screen_print(screen, INK_PLAIN, "] did not succeed");
    }
    screen_print(
        screen, INK_PLAIN,
        ": %zu broke, %zu fixed, %zu new, %zu missing, %zu changed, %zu failing as before\n",
        changes[CHANGE_BROKE].count, changes[CHANGE_FIXED].count, comparison->added.count,
        comparison->missing.count, changes[CHANGE_CHANGED].count, changes[CHANGE_KNOWN].count);
}

static void write_ids(struct buffer *out, const char *key, pair_list pairs) {
    buffer_format(out, ",\n \"%s\": [", key);
    for (size_t i = 0; i < pairs.count; i++) {
        buffer_add(out, i ? ", " : "");
        escape_json(out, slice_of(id_of(pairs.items[i])));
    }
    buffer_put(out, ']');
}

static void write_costs(struct buffer *out, pair_list pairs, bool is_time) {
    buffer_format(out, ",\n \"%s\": [", is_time ? "seconds" : "peak_memory");
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair pair = pairs.items[i];
        buffer_add(out, i ? ", {" : "{");
        record_string(out, "id", id_of(pair));
        if (is_time) {
            record_seconds(out, "old", pair.old->usage.seconds);
            record_seconds(out, "new", pair.new->usage.seconds);
        } else {
            record_whole(out, "old", pair.old->usage.peak_memory);
            record_whole(out, "new", pair.new->usage.peak_memory);
        }
        buffer_put(out, '}');
    }
    buffer_put(out, ']');
}

void run_diff_write_json(const struct run_diff *comparison, struct buffer *out) {
    buffer_put(out, '{');
    record_whole(out, "format", RECORD_FORMAT);
    record_string(out, "old_run", comparison->old->id);
    record_string(out, "new_run", comparison->new->id);
    for (enum change change = CHANGE_NONE + 1; change < CHANGE_COUNT; change++) {
        write_ids(out, change_name(change), comparison->changes[change]);
    }
    write_ids(out, "new", comparison->added);
    write_ids(out, "missing", comparison->missing);
    write_costs(out, comparison->time, true);
    write_costs(out, comparison->memory, false);
    buffer_add(out, "}\n");
}
