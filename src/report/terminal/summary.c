#include "report/terminal/summary.h"

#include "base/signal_name.h"
#include "report/outcome.h"
#include "report/terminal/stage.h"
#include "report/terminal/view.h"

#include <stdlib.h>

enum {
    MOST_LISTED = 50
};

static int compare_positions(const void *left, const void *right) {
    const struct digest_line *one = left;
    const struct digest_line *other = right;
    return one->position > other->position ? 1 : -1;
}

static void print_rest(struct screen *screen, size_t count) {
    if (count > MOST_LISTED) {
        screen_print(screen, INK_PLAIN, "  and %zu more\n", count - MOST_LISTED);
    }
}

static void print_section(struct screen *screen, digest_lines lines, const char *title,
                          enum ink ink) {
    struct digest_line first[MOST_LISTED];
    size_t count = 0;
    for (; count < lines.count && count < MOST_LISTED; count++) {
        first[count] = *lines.items[count];
    }
    if (count) {
        qsort(first, count, sizeof *first, compare_positions);
        screen_print(screen, INK_PLAIN, "\n%s:\n", title);
    }
    for (size_t i = 0; i < count; i++) {
        const char *reason = first[i].change == CHANGE_FIXED ? NULL : first[i].reason;
        screen_print(screen, ink, "  %-8s", status_name(first[i].status));
        screen_print(screen, INK_PLAIN, "%s%s%s\n", screen_safe(screen, first[i].id),
                     reason ? ": " : "", screen_safe(screen, reason));
    }
    print_rest(screen, lines.count);
}

static void print_missing(struct screen *screen, const struct run *run) {
    if (!run->missing.count) {
        return;
    }
    screen_print(screen, INK_PLAIN, "\nMissing since the baseline%s:\n",
                 run->fail_on_missing ? ", which fails the run" : "");
    for (size_t i = 0; i < run->missing.count && i < MOST_LISTED; i++) {
        screen_print(screen, run->fail_on_missing ? INK_BAD : INK_WARNING, "  missing ");
        screen_print(screen, INK_PLAIN, "%s\n", screen_safe(screen, run->missing.items[i]));
    }
    print_rest(screen, run->missing.count);
}

static void print_verdict(const struct digest *digest, struct screen *screen,
                          const struct run *run) {
    screen_print(screen, run_has_passed(run) ? INK_GOOD : INK_BAD, "%s%s%s", outcome_of(run),
                 run->signal ? " by " : "", run->signal ? signal_name_of(run->signal).text : "");
    screen_print(screen, INK_PLAIN, ": %zu test%s", run->tests.count,
                 number_plural(run->tests.count));
    if (run->seconds > 0) {
        screen_print(screen, INK_PLAIN, " in %s", number_duration(run->seconds).text);
    }
    screen_print(screen, INK_PLAIN, "%s", run->tests.count ? ": " : "");
    view_counts(screen, run);
    if (run->baseline) {
        const digest_lines *changes = digest->changes;
        size_t known = changes[CHANGE_KNOWN].count + changes[CHANGE_CHANGED].count;
        screen_print(screen, INK_PLAIN, "; %zu broke, %zu known failure%s",
                     changes[CHANGE_BROKE].count, known, number_plural(known));
    }
    const struct stage *failed = run_failed_stage(run);
    if (failed && !run->signal && !outcome_is_told_by_tests(run, failed)) {
        screen_print(screen, INK_BAD, "; [");
        screen_quote(screen, failed->name);
        screen_print(screen, INK_BAD, "] did not succeed");
    }
    if (run->problems.count) {
        screen_print(screen, INK_BAD, "; %zu problem%s outside the tests", run->problems.count,
                     number_plural(run->problems.count));
    }
    screen_print(screen, INK_PLAIN, "\n");
}

static void print_batches(const struct digest *digest, struct screen *screen,
                          const struct run *run) {
    if (digest->batched) {
        screen_print(screen, INK_PLAIN, "%zu of the tests ran in batches.\n", digest->batched);
    }
    for (size_t i = 0; i < run->batch_notes.count; i++) {
        screen_quote_message(screen, run->batch_notes.items[i]);
    }
    if (run->batch_saving > 0) {
        screen_print(screen, INK_PLAIN, "%s %s.\n", digest_saving_words(run),
                     number_duration(run->batch_saving).text);
    }
}

void summary_print(const struct digest *digest, struct screen *screen, const struct run *run) {
    const digest_lines *changes = digest->changes;
    size_t not_run = run->counts[STATUS_NOT_RUN];
    view_moves(screen, digest->moves);
    print_section(screen, changes[CHANGE_KNOWN], "Known failures, as in the baseline", INK_WARNING);
    print_section(screen, changes[CHANGE_CHANGED], "Known failures that now fail in another way",
                  INK_WARNING);
    print_section(screen, changes[CHANGE_SKIPPED], "Known failures that are now skipped",
                  INK_WARNING);
    print_section(screen, changes[CHANGE_FIXED], "Fixed since the baseline", INK_GOOD);
    print_section(screen, digest->only_alone, "Failed in a batch, and passed only alone",
                  INK_WARNING);
    print_missing(screen, run);
    print_section(screen, changes[CHANGE_BROKE],
                  run->baseline ? "Broke since the baseline" : "Failures", INK_BAD);
    if (digest->why_not_run) {
        screen_print(screen, INK_PLAIN, "%zu test%s did not run to the end: ", not_run,
                     number_plural(not_run));
        screen_quote_message(screen, digest->why_not_run);
    }
    if (digest->with_leftovers) {
        screen_print(screen, INK_WARNING,
                     "%zu test%s left processes running; they end with the run.\n",
                     digest->with_leftovers, number_plural(digest->with_leftovers));
    }
    if (run->suggested_jobs && run->seconds_to_save >= 0.05) {
        screen_print(screen, INK_PLAIN,
                     "Tests ran one at a time, as in ctest; -j%u would have saved about %s.\n",
                     run->suggested_jobs, number_duration(run->seconds_to_save).text);
    }
    for (size_t i = 0; i < run->losses.count; i++) {
        screen_quote_message(screen, run->losses.items[i]);
    }
    print_batches(digest, screen, run);
    stage_print_summary(screen, run);
    print_verdict(digest, screen, run);
}
