#include "report/terminal/bench.h"

#include "base/signal_name.h"
#include "report/outcome.h"
#include "report/terminal/stage.h"

#include <math.h>

enum {
    MOST_REMARKS = 50,
    /* Columns from the middle of a plot: to the threshold, and to the edge. */
    PLOT_THRESHOLD = 3,
    PLOT_EDGE = 10,
    /* A narrower terminal has no room for the medians and the pairs beside a test's name. */
    WIDE_TERMINAL = 110,
};

void bench_print_start(struct screen *screen, const struct run *run) {
    for (enum side side = 0; side < SIDES; side++) {
        screen_print(screen, INK_FAINT, "%s: ", side_name(side));
        screen_print(screen, INK_PLAIN, "%s\n", screen_safe(screen, run->bench.sides[side]));
    }
}

struct plot {
    char cells[2 * PLOT_EDGE + 2];
};

/** The scale is logarithmic. A ratio that is off it gets a column just outside the plot. */
static int column_of(double ratio, double threshold) {
    double offset =
        ratio > 0 ? PLOT_THRESHOLD * log(ratio) / log1p(fmax(threshold, 0.001)) : -INFINITY;
    return PLOT_EDGE + (int)lround(fmax(-PLOT_EDGE - 1, fmin(PLOT_EDGE + 1, offset)));
}

static void mark(struct plot *plot, int column, char sign) {
    if (column < 0 || column > 2 * PLOT_EDGE) {
        plot->cells[column < 0 ? 0 : 2 * PLOT_EDGE] = column < 0 ? '<' : '>';
    } else {
        plot->cells[column] = sign;
    }
}

static struct plot draw(const struct estimate *estimate, double threshold) {
    struct plot plot = {""};
    memset(plot.cells, ' ', sizeof plot.cells - 1);
    int low = estimate->bounded ? column_of(estimate->low, threshold) : -1;
    int high = estimate->bounded ? column_of(estimate->high, threshold) : 2 * PLOT_EDGE + 1;
    for (int column = low; column <= high; column++) {
        mark(&plot, column, '=');
    }
    mark(&plot, low, '=');
    mark(&plot, column_of(1 + threshold, threshold), '|');
    mark(&plot, column_of(1 / (1 + threshold), threshold), '|');
    mark(&plot, column_of(estimate->ratio, threshold), '*');
    return plot;
}

static enum ink ink_for(enum trend trend) {
    static const enum ink inks[TREND_COUNT] = {
        [TREND_SLOWER] = INK_BAD, [TREND_INCONCLUSIVE] = INK_WARNING, [TREND_FASTER] = INK_GOOD};
    return inks[trend];
}

static void print_details(struct screen *screen, struct arena *arena, const struct bench *bench,
                          const struct comparison *row) {
    if (row->estimate.trend == TREND_INCONCLUSIVE) {
        screen_print(screen, INK_FAINT, "    %s", bench_advice(arena, bench, row));
        screen_print(screen, INK_PLAIN, "\n");
    }
    for (size_t i = 0; i < row->kernels.count; i++) {
        screen_print(screen, INK_PLAIN, "    kernel %s: %s\n",
                     screen_safe(screen, row->kernels.items[i].name),
                     bench_kernel_change(arena, &row->kernels.items[i]));
    }
    for (size_t i = 0; i < row->functions.count; i++) {
        const struct function_change *function = &row->functions.items[i];
        screen_print(screen, INK_PLAIN, "    function %s: %s\n",
                     screen_safe(screen, bench_function_name(arena, function)),
                     bench_function_change(arena, function));
    }
    for (size_t i = 0; i < row->notes.count; i++) {
        screen_print(screen, INK_WARNING, "    %s", screen_safe(screen, row->notes.items[i]));
        screen_print(screen, INK_PLAIN, "\n");
    }
}

static bool is_narrow(const struct screen *screen) {
    size_t columns = screen_columns(screen);
    return columns && columns < WIDE_TERMINAL;
}

static void print_row(struct screen *screen, struct arena *arena, const struct bench *bench,
                      const struct comparison *row) {
    const struct estimate *estimate = &row->estimate;
    enum ink ink = ink_for(estimate->trend);
    screen_print(screen, ink, "%-12s %7s", trend_name(estimate->trend),
                 comparison_change(estimate->ratio).text);
    screen_print(screen, INK_PLAIN, "  %-16s ", bench_interval(arena, estimate));
    screen_print(screen, ink, "%s", draw(estimate, bench_threshold(bench, row->threshold)).cells);
    if (!is_narrow(screen)) {
        screen_print(screen, INK_PLAIN, " %9s %9s %5zu ",
                     bench_amount(row->medians[SIDE_OLD], row->unit).text,
                     bench_amount(row->medians[SIDE_NEW], row->unit).text,
                     row->samples[SIDE_OLD].count);
    }
    screen_print(screen, INK_PLAIN, " %s: %s\n", screen_safe(screen, row->id),
                 screen_safe(screen, comparison_title(arena, row)));
    print_details(screen, arena, bench, row);
}

static void print_table(struct screen *screen, struct arena *arena, comparison_list rows,
                        const struct bench *bench, size_t most_same) {
    size_t same = bench_count_unremarkable(rows);
    size_t hidden = same > most_same ? same - most_same : 0;
    if (rows.count == hidden) {
        return;
    }
    double percent = 100 * bench->threshold;
    screen_print(screen, INK_PLAIN, "\n");
    screen_print(screen, INK_FAINT, "%-12s %7s  %-16s %7s SAME %-8s%s TEST", "VERDICT", "CHANGE",
                 "CHANGE IS WITHIN", arena_format(arena, "-%.3g%%", percent),
                 arena_format(arena, "+%.3g%%", percent),
                 is_narrow(screen) ? "" : "       OLD       NEW PAIRS ");
    screen_print(screen, INK_PLAIN, "\n");
    for (size_t i = 0; i < rows.count - hidden; i++) {
        print_row(screen, arena, bench, rows.items[i]);
    }
    if (hidden && most_same) {
        screen_print(screen, INK_PLAIN, "and %zu more that are the same; -v shows them\n", hidden);
    }
}

static void print_remarks(struct screen *screen, remark_list remarks, const char *title,
                          size_t most) {
    if (remarks.count) {
        screen_print(screen, INK_PLAIN, "\n%s:\n", title);
    }
    for (size_t i = 0; i < remarks.count && i < most; i++) {
        screen_print(screen, INK_PLAIN, "  %s: %s\n", screen_safe(screen, remarks.items[i].id),
                     screen_safe(screen, remarks.items[i].reason));
    }
    if (remarks.count > most) {
        screen_print(screen, INK_PLAIN, "  and %zu more; -v shows them\n", remarks.count - most);
    }
}

void bench_print_summary(struct screen *screen, const struct digest *digest, const struct run *run,
                         size_t most_same) {
    size_t most_remarks = most_same > MOST_REMARKS ? most_same : MOST_REMARKS;
    struct arena arena = {0};
    struct bench_table table = bench_table(&arena, digest, run);
    print_table(screen, &arena, table.rows, &run->bench, most_same);
    if (table.counting) {
        screen_print(screen, INK_PLAIN, "\n%s\n", table.counting);
    }
    print_remarks(screen, table.uncompared, "Not compared", most_remarks);
    print_remarks(screen, table.failures, "Failures", most_remarks);
    if (run_failed_stage(run)) {
        stage_print_summary(screen, run);
    }
    screen_print(screen, INK_PLAIN, "\n");
    if (run->signal) {
        screen_print(screen, INK_BAD, "INTERRUPTED by %s", signal_name_of(run->signal).text);
    } else {
        bool is_unsure = comparisons_may_be_slower(run->comparisons, &run->bench);
        screen_print(screen,
                     !run_has_passed(run) ? INK_BAD
                     : is_unsure          ? INK_WARNING
                                          : INK_GOOD,
                     "%s", outcome_word(run));
    }
    screen_print(screen, INK_PLAIN, " in %s: %s\n", number_duration(run->seconds).text,
                 table.tally);
    arena_destroy(&arena);
}
