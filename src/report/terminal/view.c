#include "report/terminal/view.h"

#include "report/output.h"
#include "report/quote.h"
#include "report/terminal/gpu.h"

#include <ctype.h>
#include <stdio.h>

static void print_label(struct screen *screen, const struct result *result, bool is_last) {
    const char *label = status_name(result->status);
    bool fails = is_last && result_fails_run(result);
    if (status_fails(result->status) && !fails) {
        label = result->status == STATUS_NOT_RUN ? "stopped"
                : !is_last                       ? "retry"
                : result->change == CHANGE_KNOWN ? "known"
                                                 : "changed";
    }
    char word[16];
    snprintf(word, sizeof word, "%s", label);
    for (char *letter = word; fails && *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    bool good = is_last && screen_ink_for(result->status) == INK_GOOD;
    screen_print(screen, fails ? INK_BAD : good ? INK_GOOD : INK_WARNING, "%-7s", word);
}

static void print_heading(struct screen *screen, const struct result *result, bool is_last) {
    print_label(screen, result, is_last);
    screen_print(screen, INK_FAINT, " %7s  ",
                 result->usage.measured ? number_duration(result->usage.seconds).text : "");
    screen_quote(screen, result->id);
    if (result->is_batched) {
        screen_print(screen, INK_FAINT, " (batched)");
    }
    if (result->gpu.profiler) {
        screen_print(screen, INK_PLAIN, " (GPU %s, %s)",
                     gpu_duration(gpu_nanoseconds(&result->gpu)).text,
                     screen_safe(screen, result->gpu.profiler));
    }
    if (!is_last || (result->attempts > 1 && result->status != STATUS_FLAKY)) {
        screen_print(screen, INK_PLAIN, " (attempt %u)", result->attempts);
    }
    if (result->reason && result->status != STATUS_XFAIL) {
        screen_print(screen, INK_PLAIN, ": %s", screen_safe(screen, result->reason));
    }
    screen_print(screen, INK_PLAIN, "%s\n",
                 is_last ? quote_change(result->status, result->change) : "");
}

static void print_detail(struct screen *screen, const char *label, const char *text) {
    screen_print(screen, INK_FAINT, "    %s: ", label);
    screen_print(screen, INK_PLAIN, "%s\n", screen_safe(screen, text));
}

static bool print_piece(void *screen, struct slice piece, struct error *err) {
    screen_quote_output(screen, piece);
    return screen_flush(screen, err);
}

static bool print_output(struct screen *screen, const struct result *result, bool whole,
                         struct error *err) {
    if (whole && output_is_whole(result)) {
        return output_visit(result, 0, UINT64_MAX, print_piece, screen, err);
    }
    if (result->output_cut) {
        screen_print(screen, INK_FAINT, "    the end of %s of output%s:\n",
                     number_size(result->output_bytes).text,
                     whole ? "; the rest was not kept" : "");
    }
    screen_quote_output(screen, result->output);
    if (result->output_file && !whole) {
        print_detail(screen, "whole output", result->output_file);
    }
    return true;
}

static void print_leftovers(struct screen *screen, string_list leftovers) {
    screen_print(screen, INK_WARNING, "    left running, until the run ends: ");
    screen_print(screen, INK_PLAIN, "%s\n",
                 screen_safe(screen, strings_join(&screen->scratch, leftovers, ", ")));
}

static void print_extras(struct screen *screen, const struct result *result, bool whole) {
    if (result->gpu.profiler) {
        gpu_print(screen, &result->gpu, "    ", whole ? GPU_LONG_TABLE : GPU_SHORT_TABLE);
    }
    for (size_t i = 0; whole && i < result->measurements.count; i++) {
        const struct measurement *measurement = &result->measurements.items[i];
        screen_print(screen, INK_FAINT, "    measurement: ");
        screen_print(screen, INK_PLAIN, "%s = %s%s%s\n", screen_safe(screen, measurement->name),
                     screen_safe(screen, measurement->value), measurement->unit ? " " : "",
                     screen_safe(screen, measurement->unit ? measurement->unit : ""));
    }
    for (size_t i = 0; i < result->attachments.count; i++) {
        const struct attachment *attachment = &result->attachments.items[i];
        print_detail(screen,
                     attachment->role == ATTACHMENT_FINDINGS  ? "findings"
                     : attachment->role == ATTACHMENT_PROFILE ? "profile"
                                                              : "attached",
                     attachment->path);
    }
}

bool view_result(struct screen *screen, const struct result *result, bool is_last,
                 enum view_detail detail, struct error *err) {
    print_heading(screen, result, is_last);
    if (detail != VIEW_HEADING && !print_output(screen, result, detail == VIEW_WHOLE, err)) {
        return false;
    }
    if (detail != VIEW_HEADING) {
        print_extras(screen, result, detail == VIEW_WHOLE);
    }
    for (size_t i = 0; i < result->notes.count; i++) {
        print_detail(screen, "note", result->notes.items[i]);
    }
    if (result->leftovers.count) {
        print_leftovers(screen, result->leftovers);
    }
    if (detail != VIEW_HEADING && result->rerun && is_last) {
        print_detail(screen, "rerun", result->rerun);
    }
    return true;
}

void view_counts(struct screen *screen, const struct run *run) {
    const char *separator = "";
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        if (run->counts[status]) {
            screen_print(screen, INK_PLAIN, "%s", separator);
            screen_print(screen, screen_ink_for(status), "%zu %s", run->counts[status],
                         status_name(status));
            separator = ", ";
        }
    }
}

struct view_commit view_commit(const char *commit, bool dirty) {
    struct view_commit out = {"-"};
    size_t length = commit ? strspn(commit, "0123456789abcdef") : 0;
    if (length) {
        snprintf(out.text, sizeof out.text, "%.*s%s", length < 8 ? (int)length : 8, commit,
                 dirty ? "+" : "");
    }
    return out;
}

void view_run_title(struct screen *screen, const struct run *run) {
    screen_quote(screen, run->id);
    if (run->name) {
        screen_print(screen, INK_PLAIN, " \"%s\"", screen_safe(screen, run->name));
    }
    if (run->commit) {
        screen_print(screen, INK_PLAIN, ", commit %s", view_commit(run->commit, run->dirty).text);
    }
    if (run->branch) {
        screen_print(screen, INK_PLAIN, " of %s", screen_safe(screen, run->branch));
    }
    if (run->host) {
        screen_print(screen, INK_PLAIN, ", on %s", screen_safe(screen, run->host));
    }
}

void view_outcome(struct screen *screen, const struct result *result) {
    screen_print(screen, screen_ink_for(result->status), "%s", status_name(result->status));
    if (result->reason && (status_fails(result->status) || result->status == STATUS_SKIP)) {
        screen_print(screen, INK_PLAIN, " (%s)", screen_safe(screen, result->reason));
    }
}

void view_moves(struct screen *screen, move_list moves) {
    enum {
        MOST_LISTED = 50
    };
    if (moves.count) {
        screen_print(screen, INK_PLAIN,
                     "\nMeasurements that moved (single samples, which noise alone can move):\n");
    }
    for (size_t i = 0; i < moves.count && i < MOST_LISTED; i++) {
        const struct measurement *moved = &moves.items[i].measurement;
        screen_print(screen, INK_PLAIN, "  %s: %s: %s -> %s%s%s\n",
                     screen_safe(screen, moves.items[i].id), screen_safe(screen, moved->name),
                     screen_safe(screen, moved->before), screen_safe(screen, moved->value),
                     moved->unit ? " " : "", screen_safe(screen, moved->unit));
    }
    if (moves.count > MOST_LISTED) {
        screen_print(screen, INK_PLAIN, "  and %zu more, which --json lists\n",
                     moves.count - MOST_LISTED);
    }
}
