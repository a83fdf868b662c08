#include "report/terminal/run_diff.h"

#include "report/outcome.h"
#include "report/terminal/view.h"

static void print_pairs(struct screen *screen, const char *title, pair_list pairs) {
    if (pairs.count) {
        screen_print(screen, INK_PLAIN, "\n%s (%zu):\n", title, pairs.count);
    }
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair pair = pairs.items[i];
        screen_print(screen, INK_PLAIN, "  %s: ", screen_safe(screen, pair_id(pair)));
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
        screen_print(screen, INK_PLAIN, "  %9s -> %-9s %7.2fx  %s\n",
                     describe_cost(pair.old, is_time).text, describe_cost(pair.new, is_time).text,
                     cost_of(pair.new, is_time) / cost_of(pair.old, is_time),
                     screen_safe(screen, pair_id(pair)));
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
    view_moves(screen, comparison->moves);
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
        screen_print(screen, INK_PLAIN, ", since [%s] did not succeed",
                     screen_safe(screen, lost->name));
    }
    screen_print(
        screen, INK_PLAIN,
        ": %zu broke, %zu fixed, %zu new, %zu missing, %zu changed, %zu failing as before\n",
        changes[CHANGE_BROKE].count, changes[CHANGE_FIXED].count, comparison->added.count,
        comparison->missing.count, changes[CHANGE_CHANGED].count, changes[CHANGE_KNOWN].count);
}
