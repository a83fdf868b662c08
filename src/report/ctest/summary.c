#include "report/ctest/summary.h"

#include <math.h>

enum {
    LABELS_COLUMN = 50
};

struct summary_row {
    enum ctest_outcome outcome; /**< CTEST_PASSED until it has ended. */
    const char *status;
    const char *labels;
};

struct label_time {
    double seconds;
    size_t tests;
};

static struct label_time *time_of(struct ctest_summary *summary, const char *label) {
    struct label_time *time = table_get(&summary->label_times, label);
    if (!time) {
        label = arena_string(&summary->arena, label);
        time = ARENA_NEW(&summary->arena, struct label_time, 1);
        table_put(&summary->label_times, label, time);
        LIST_PUSH(&summary->arena, &summary->labels, label);
    }
    return time;
}

void ctest_summary_init(struct ctest_summary *summary, const struct ctest_plan *plan) {
    *summary = (struct ctest_summary){.plan = plan};
    summary->rows = ARENA_NEW(&summary->arena, struct summary_row, plan->tests.count);
    for (size_t i = 0; i < plan->tests.count; i++) {
        for (size_t j = 0; j < plan->tests.items[i]->labels.count; j++) {
            time_of(summary, plan->tests.items[i]->labels.items[j]);
        }
    }
}

void ctest_summary_add(struct ctest_summary *summary, const struct result *result,
                       struct ctest_verdict verdict) {
    struct arena *arena = &summary->arena;
    const struct test *test = summary->plan->tests.items[result->position];
    for (size_t i = 0; i < result->labels.count; i++) {
        struct label_time *time = time_of(summary, result->labels.items[i]);
        time->seconds += result->usage.seconds * (test->needs.slots ? test->needs.slots : 1);
        time->tests++;
    }
    if (verdict.outcome < CTEST_DISABLED) {
        LIST_PUSH(arena, &summary->passed, test->name);
    }
    summary->failed += verdict.outcome > CTEST_DISABLED;
    if (verdict.outcome != CTEST_PASSED) {
        summary->rows[result->position] =
            (struct summary_row){verdict.outcome, arena_string(arena, verdict.status),
                                 strings_join(arena, result->labels, " ")};
    }
}

static void print_share(const struct ctest_summary *summary, struct ctest_console *console) {
    size_t total = summary->passed.count + summary->failed;
    long percent = lroundf((float)summary->passed.count * 100.0F / (float)total);
    ctest_console_print(console, INK_PLAIN, "\n");
    ctest_console_print(console, summary->failed ? INK_PLAIN : INK_GOOD, "%ld%% tests passed",
                        summary->failed && percent > 99 ? 99 : percent);
    if (summary->failed) {
        ctest_console_print(console, INK_PLAIN, ", ");
        ctest_console_print(console, INK_BAD, "%zu tests failed", summary->failed);
    }
    ctest_console_print(console, INK_PLAIN, " out of %zu\n", total);
}

static void print_times(struct ctest_summary *summary, struct ctest_console *console,
                        string_list subprojects, bool of_subprojects) {
    string_list labels = {0};
    size_t width = 0;
    for (size_t i = 0; i < summary->labels.count; i++) {
        const char *label = summary->labels.items[i];
        if (strings_contain(subprojects, label) == of_subprojects) {
            LIST_PUSH(&summary->arena, &labels, label);
            width = strlen(label) > width ? strlen(label) : width;
        }
    }
    strings_sort_unique(&labels);
    if (labels.count) {
        ctest_console_print(console, INK_PLAIN, "\n%s Time Summary:\n",
                            of_subprojects ? "Subproject" : "Label");
    }
    for (size_t i = 0; i < labels.count; i++) {
        const struct label_time *time = time_of(summary, labels.items[i]);
        ctest_console_print(console, INK_PLAIN, "%-*s    = %6.2f sec*proc (%zu test%s)\n",
                            (int)width, labels.items[i], time->seconds, time->tests,
                            time->tests > 1 ? "s" : "");
    }
}

static void print_row(const struct ctest_summary *summary, struct ctest_console *console,
                      size_t position) {
    const struct summary_row *row = &summary->rows[position];
    const char *name = summary->plan->tests.items[position]->name;
    bool has_failed = row->outcome > CTEST_DISABLED;
    ctest_console_print(console, INK_PLAIN, "\t");
    ctest_console_print(
        console, has_failed && row->outcome != CTEST_NOT_RUN ? INK_BAD : INK_WARNING,
        "%3zu - %s (%s)", ctest_plan_number(summary->plan, position), name, row->status);
    size_t used = strlen(name) + strlen(row->status) + strlen(" ()");
    if (has_failed && row->labels[0]) {
        ctest_console_print(console, INK_PLAIN, "%*s%s",
                            used < LABELS_COLUMN ? (int)(LABELS_COLUMN - used) : 1, "",
                            row->labels);
    }
    ctest_console_print(console, INK_PLAIN, "\n");
}

static void print_rows(const struct ctest_summary *summary, struct ctest_console *console,
                       enum ctest_outcome first, enum ctest_outcome last, const char *heading) {
    for (size_t i = 0; i < summary->plan->tests.count; i++) {
        if (summary->rows[i].outcome >= first && summary->rows[i].outcome <= last) {
            ctest_console_print(console, INK_PLAIN, "%s", heading);
            heading = "";
            print_row(summary, console, i);
        }
    }
}

void ctest_summary_print(struct ctest_summary *summary, struct ctest_console *console,
                         string_list subprojects, double seconds, bool lists_passed) {
    const struct ctest_display *display = &summary->plan->options->display;
    if (!summary->passed.count && !summary->failed) {
        return;
    }
    if (lists_passed && summary->passed.count) {
        ctest_console_print(console, INK_PLAIN, "\nThe following tests passed:\n\t%s\n",
                            strings_join(&summary->arena, summary->passed, "\n\t"));
    }
    print_share(summary, console);
    if (!display->hides_subprojects) {
        print_times(summary, console, subprojects, true);
    }
    if (!display->hides_labels) {
        print_times(summary, console, subprojects, false);
    }
    ctest_console_print(console, INK_PLAIN, "\nTotal Test time (real) = %6.2f sec\n", seconds);
    print_rows(summary, console, CTEST_SKIPPED, CTEST_DISABLED,
               "\nThe following tests did not run:\n");
    print_rows(summary, console, CTEST_FAILED, CTEST_NOT_RUN, "\nThe following tests FAILED:\n");
}

void ctest_summary_destroy(struct ctest_summary *summary) {
    table_destroy(&summary->label_times);
    arena_destroy(&summary->arena);
}
