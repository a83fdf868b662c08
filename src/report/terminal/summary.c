#include "report/terminal/summary.h"

#include "base/number.h"
#include "base/signal_name.h"
#include "report/outcome.h"
#include "report/terminal/stage.h"
#include "report/terminal/view.h"

#include <stdlib.h>

enum {
    MOST_LISTED = 50
};

void summary_observe(struct summary *summary, const struct event *event) {
    if (event->kind != EVENT_RESULT) {
        return;
    }
    struct arena *arena = &summary->arena;
    const struct result *result = event->result;
    enum change change = result_fails_run(result) ? CHANGE_BROKE : result->change;
    struct summary_section *section = &summary->sections[change];
    summary->with_leftovers += result->leftovers.count > 0;
    if (result->status == STATUS_NOT_RUN) {
        if (!summary->why_not_run && result->reason && !result->had_slot) {
            summary->why_not_run = arena_string(arena, result->reason);
        }
    } else if (change != CHANGE_NONE && section->count++ < MOST_LISTED) {
        const char *reason =
            result->reason && change != CHANGE_FIXED ? arena_string(arena, result->reason) : NULL;
        LIST_PUSH(arena, &section->lines,
                  (struct summary_line){result->position, result->status,
                                        arena_string(arena, result->id), reason});
    }
}

static int compare_positions(const void *left, const void *right) {
    return ((const struct summary_line *)left)->position >
                   ((const struct summary_line *)right)->position
               ? 1
               : -1;
}

static void print_rest(struct screen *screen, size_t count) {
    if (count > MOST_LISTED) {
        screen_print(screen, INK_PLAIN, "  and %zu more\n", count - MOST_LISTED);
    }
}

static void print_section(struct screen *screen, const struct summary_section *section,
                          const char *title, enum ink ink) {
    if (!section->count) {
        return;
    }
    qsort(section->lines.items, section->lines.count, sizeof *section->lines.items,
          compare_positions);
    screen_print(screen, INK_PLAIN, "\n%s:\n", title);
    for (size_t i = 0; i < section->lines.count; i++) {
        const struct summary_line *line = &section->lines.items[i];
        screen_print(screen, ink, "  %-8s", status_name(line->status));
        screen_quote(screen, line->id);
        screen_print(screen, INK_PLAIN, "%s", line->reason ? ": " : "");
        screen_quote(screen, line->reason ? line->reason : "");
        screen_print(screen, INK_PLAIN, "\n");
    }
    print_rest(screen, section->count);
}

static void print_missing(struct screen *screen, const struct run *run) {
    if (!run->missing.count) {
        return;
    }
    screen_print(screen, INK_PLAIN, "\nMissing since the baseline%s:\n",
                 run->fail_on_missing ? ", which fails the run" : "");
    for (size_t i = 0; i < run->missing.count && i < MOST_LISTED; i++) {
        screen_print(screen, run->fail_on_missing ? INK_BAD : INK_WARNING, "  missing ");
        screen_quote(screen, run->missing.items[i]);
        screen_print(screen, INK_PLAIN, "\n");
    }
    print_rest(screen, run->missing.count);
}

static void print_verdict(const struct summary *summary, struct screen *screen,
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
        const struct summary_section *sections = summary->sections;
        size_t known = sections[CHANGE_KNOWN].count + sections[CHANGE_CHANGED].count;
        screen_print(screen, INK_PLAIN, "; %zu broke, %zu known failure%s",
                     sections[CHANGE_BROKE].count, known, number_plural(known));
    }
    const struct stage *failed = run_failed_stage(run);
    if (failed && !run->signal && !(failed->kind == STAGE_TEST && run->failures)) {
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

void summary_print(const struct summary *summary, struct screen *screen, const struct run *run) {
    const struct summary_section *sections = summary->sections;
    size_t not_run = run->counts[STATUS_NOT_RUN];
    print_section(screen, &sections[CHANGE_KNOWN], "Known failures, as in the baseline",
                  INK_WARNING);
    print_section(screen, &sections[CHANGE_CHANGED], "Known failures that now fail in another way",
                  INK_WARNING);
    print_section(screen, &sections[CHANGE_SKIPPED], "Known failures that are now skipped",
                  INK_WARNING);
    print_section(screen, &sections[CHANGE_FIXED], "Fixed since the baseline", INK_GOOD);
    print_missing(screen, run);
    print_section(screen, &sections[CHANGE_BROKE],
                  run->baseline ? "Broke since the baseline" : "Failures", INK_BAD);
    if (summary->why_not_run) {
        screen_print(screen, INK_PLAIN, "%zu test%s did not run to the end: ", not_run,
                     number_plural(not_run));
        screen_quote_message(screen, summary->why_not_run);
    }
    if (summary->with_leftovers) {
        screen_print(screen, INK_WARNING,
                     "%zu test%s left processes running; they end with the run.\n",
                     summary->with_leftovers, number_plural(summary->with_leftovers));
    }
    if (run->suggested_jobs && run->seconds_to_save >= 0.05) {
        screen_print(screen, INK_PLAIN,
                     "Tests ran one at a time, as in ctest; -j%u would have saved about %s.\n",
                     run->suggested_jobs, number_duration(run->seconds_to_save).text);
    }
    for (size_t i = 0; i < run->losses.count; i++) {
        screen_quote_message(screen, run->losses.items[i]);
    }
    stage_print_summary(screen, run);
    print_verdict(summary, screen, run);
}

void summary_destroy(struct summary *summary) {
    arena_destroy(&summary->arena);
}
