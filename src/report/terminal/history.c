#include "report/terminal/history.h"

#include "base/number.h"
#include "report/terminal/view.h"
#include "store/record.h"

enum {
    LISTED_RESULTS = 10,
};

/* A time from a batch is not set beside one that includes the program's start. */
static struct usage comparable(const struct history *history, size_t index) {
    const struct history_row *rows = history->rows.items;
    return rows[index].is_batched == rows[0].is_batched ? rows[index].usage : (struct usage){0};
}

/* The bars start from zero, so that noise looks as small as it is. */
static void print_sparkline(const struct history *history, struct screen *screen) {
    double least = -1;
    double most = 0;
    for (size_t i = 0; i < history->rows.count; i++) {
        struct usage usage = comparable(history, i);
        least = usage.measured && (least < 0 || usage.seconds < least) ? usage.seconds : least;
        most = usage.seconds > most ? usage.seconds : most;
    }
    if (most <= 0) {
        return;
    }
    screen_print(screen, INK_PLAIN, "  time  ");
    for (size_t i = history->rows.count; i-- > 0;) {
        const struct history_row *row = &history->rows.items[i];
        screen_print(screen, status_fails(row->status) ? INK_BAD : INK_PLAIN, "%s",
                     comparable(history, i).measured ? screen_bar(screen, row->usage.seconds / most)
                                                     : " ");
    }
    screen_print(screen, INK_PLAIN, "  %s to %s, the newest on the right\n",
                 number_duration(least).text, number_duration(most).text);
}

static void print_cost(struct screen *screen, struct usage usage) {
    screen_print(screen, INK_PLAIN, "%11s  %9s  ",
                 usage.measured ? number_duration(usage.seconds).text : "-",
                 usage.peak_memory ? number_size(usage.peak_memory).text : "-");
}

static void print_results(const struct history *history, struct screen *screen) {
    screen_print(screen, INK_PLAIN, "\nHistory, over %zu run%s:\n", history->rows.count,
                 number_plural(history->rows.count));
    print_sparkline(history, screen);
    for (size_t i = 0; i < history->rows.count && i < LISTED_RESULTS; i++) {
        const struct history_row *row = &history->rows.items[i];
        screen_print(screen, INK_PLAIN, "  %s", screen_safe(screen, row->id));
        screen_print(screen, screen_ink_for(row->status), "  %-7s", status_name(row->status));
        print_cost(screen, row->usage);
        screen_print(screen, INK_FAINT, "%s%s\n", view_commit(row->commit, row->dirty).text,
                     row->is_batched ? " (batched)" : "");
    }
}

static void print_test(const struct history_row *row, enum history_kind kind,
                       struct screen *screen) {
    if (kind == HISTORY_SLOWEST) {
        print_cost(screen, row->usage);
        screen_print(screen, INK_PLAIN, "%4zu  ", row->runs);
    } else {
        screen_print(screen, INK_PLAIN, "%6zu  %6zu  %-9s  ", row->failed, row->passed,
                     view_commit(row->commit, row->dirty).text);
    }
    screen_print(screen, INK_PLAIN, "%s%s\n", screen_safe(screen, row->id),
                 row->is_batched ? " (batched)" : "");
}

void history_print(const struct history *history, enum history_kind kind, struct screen *screen) {
    if (!history->rows.count) {
        screen_print(screen, INK_PLAIN, "%s",
                     kind == HISTORY_FLAKY ? "No test has both passed and failed on one commit.\n"
                     : kind == HISTORY_SLOWEST ? "No stored run has the time of a test.\n"
                                               : "");
    } else if (kind == HISTORY_OF_TEST) {
        print_results(history, screen);
    } else {
        screen_print(screen, INK_FAINT, "%s\n",
                     kind == HISTORY_SLOWEST ? "  MEAN TIME     MEMORY  RUNS  TEST"
                                             : "FAILED  PASSED  COMMIT     TEST");
        for (size_t i = 0; i < history->rows.count; i++) {
            print_test(&history->rows.items[i], kind, screen);
        }
    }
}

static void write_row(const struct history_row *row, enum history_kind kind, struct buffer *out) {
    record_string(out, kind == HISTORY_OF_TEST ? "run" : "id", row->id);
    record_string(out, "started", row->started);
    record_string(out, "commit", row->commit);
    if (row->commit) {
        record_flag(out, "dirty", row->dirty);
    }
    if (row->usage.measured) {
        record_seconds(out, "seconds", row->usage.seconds);
    }
    if (row->is_batched) {
        record_flag(out, "batched", true);
    }
    if (row->usage.peak_memory) {
        record_whole(out, "peak_memory", row->usage.peak_memory);
    }
    if (kind == HISTORY_OF_TEST) {
        record_string(out, "status", status_name(row->status));
    } else if (kind == HISTORY_SLOWEST) {
        record_whole(out, "runs", row->runs);
    } else {
        record_whole(out, "passed", row->passed);
        record_whole(out, "failed", row->failed);
    }
}

void history_write_json(const struct history *history, enum history_kind kind, struct buffer *out) {
    buffer_put(out, '[');
    for (size_t i = 0; i < history->rows.count; i++) {
        buffer_add(out, i ? ",\n  {" : "\n  {");
        write_row(&history->rows.items[i], kind, out);
        buffer_put(out, '}');
    }
    buffer_put(out, ']');
}
