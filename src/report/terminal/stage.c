#include "report/terminal/stage.h"

#include "report/outcome.h"
#include "report/quote.h"
#include "report/terminal/view.h"

enum {
    SHOWN_ERRORS = 10,
    SHOWN_WARNINGS = 5,
};

static void describe_outcome(struct buffer *text, const struct stage *stage) {
    if (stage->revision) {
        bool moved = stage->prior_revision && strcmp(stage->prior_revision, stage->revision) != 0;
        buffer_format(text, "%s%s%s, %zu changed file%s",
                      moved ? view_commit(stage->prior_revision, false).text : "",
                      moved ? " to " : "", view_commit(stage->revision, false).text,
                      stage->changed_files.count, number_plural(stage->changed_files.count));
    }
    if (stage->errors) {
        buffer_format(text, "%zu error%s", stage->errors, number_plural(stage->errors));
    }
    if (stage->warnings) {
        buffer_format(text, "%s%zu warning%s", stage->errors ? ", " : "", stage->warnings,
                      number_plural(stage->warnings));
    }
    if (stage->result.reason) {
        buffer_format(text, "%s%.*s", text->length ? "; " : "",
                      (int)strcspn(stage->result.reason, "\n"), stage->result.reason);
    }
    if (stage->optional && status_fails(stage->result.status)) {
        buffer_format(text, "%sit is optional", text->length ? "; " : "");
    }
}

static void print_diagnostics(struct screen *screen, const struct stage *stage, bool errors) {
    size_t count = errors ? stage->errors : stage->warnings;
    size_t most = errors ? SHOWN_ERRORS : stage->errors ? 0 : SHOWN_WARNINGS;
    size_t shown = 0;
    for (size_t i = 0; i < stage->diagnostics.count && shown < most; i++) {
        const struct diagnostic *diagnostic = &stage->diagnostics.items[i];
        if (diagnostic->is_error != errors) {
            continue;
        }
        shown++;
        /* An error with no place is seldom clear without what led up to it. */
        if (errors && !diagnostic->line) {
            screen_quote_output(screen, slice_of(diagnostic->before));
        }
        screen_print(screen, INK_PLAIN, "    ");
        screen_quote_message(screen, diagnostic->text);
        screen_quote_output(screen, quote_excerpt(diagnostic));
    }
    if (shown && count > shown) {
        screen_print(screen, INK_FAINT, "    and %zu more %s%s\n", count - shown,
                     errors ? "error" : "warning", number_plural(count - shown));
    }
}

/* Rounded down, so that 100% means every line. */
static void print_covered(struct screen *screen, struct covered_file file) {
    size_t tenths = file.lines ? file.covered * 1000 / file.lines : 0;
    screen_print(screen, INK_PLAIN, "    %8zu %8zu %4zu.%zu%%  %s\n", file.lines, file.covered,
                 tenths / 10, tenths % 10, screen_safe(screen, file.path));
}

static void print_coverage(struct screen *screen, const struct stage *stage) {
    screen_print(screen, INK_FAINT, "    %8s %8s %7s  %s\n", "LINES", "RAN", "SHARE", "FILE");
    for (size_t i = 0; i < stage->covered_files.count; i++) {
        print_covered(screen, stage->covered_files.items[i]);
    }
    print_covered(screen, outcome_coverage(stage));
}

bool stage_print(struct screen *screen, const struct stage *stage, bool whole, struct error *err) {
    struct buffer outcome = {0};
    describe_outcome(&outcome, stage);
    struct buffer title = {0};
    buffer_format(&title, "[%s]", stage->name);
    bool failed = status_fails(stage->result.status);
    struct result result = stage->result;
    result.id = buffer_string(&title);
    result.reason = outcome.length ? buffer_string(&outcome) : NULL;
    result.leftovers = (string_list){0};
    enum view_detail detail = whole                      ? VIEW_WHOLE
                              : failed && !stage->errors ? VIEW_TAIL
                                                         : VIEW_HEADING;
    bool ok = view_result(screen, &result, true, detail, err);
    const char *more = stage->result.reason ? strchr(stage->result.reason, '\n') : NULL;
    screen_quote_output(screen, slice_of(more ? more + 1 : ""));
    if (!whole && stage->diagnostics.count) {
        print_diagnostics(screen, stage, true);
        print_diagnostics(screen, stage, false);
        screen_print(screen, INK_FAINT, "    whole output: ");
        screen_quote_message(screen, result.output_file ? result.output_file : "not kept");
    }
    if (stage->covered_files.count) {
        print_coverage(screen, stage);
    }
    buffer_destroy(&title);
    buffer_destroy(&outcome);
    return ok;
}

static void print_memory(struct screen *screen, const struct run *run) {
    const struct stage *peak = NULL;
    for (size_t i = 0; i < run->stages.count; i++) {
        const struct stage *stage = run->stages.items[i];
        peak = stage->machine_memory > (peak ? peak->machine_memory : 0) ? stage : peak;
        if (stage->memory_kills) {
            screen_print(screen, INK_BAD,
                         "The kernel killed %zu process%s for lack of memory during [",
                         stage->memory_kills, stage->memory_kills == 1 ? "" : "es");
            screen_quote(screen, stage->name);
            screen_print(screen, INK_BAD, "]; a lower %s may help.\n",
                         stage->kind == STAGE_TEST ? "-j" : "--build-jobs");
        }
    }
    if (peak && run->build.memory) {
        screen_print(screen, INK_PLAIN,
                     "The machine's memory use peaked at %s of %s, during [%s].\n",
                     number_size(peak->machine_memory).text, number_size(run->build.memory).text,
                     screen_safe(screen, peak->name));
    }
}

void stage_print_summary(struct screen *screen, const struct run *run) {
    print_memory(screen, run);
    for (size_t i = 0; i < run->stages.count; i++) {
        const struct stage *stage = run->stages.items[i];
        bool told_by_tests = stage->kind == STAGE_TEST && stage->result.status == STATUS_FAIL;
        if (stage_fails_run(stage) && stage->result.status == STATUS_FAIL && !told_by_tests) {
            struct buffer outcome = {0};
            describe_outcome(&outcome, stage);
            screen_print(screen, INK_BAD, "The stage [");
            screen_quote(screen, stage->name);
            screen_print(screen, INK_BAD, "] failed: ");
            screen_quote_message(screen, buffer_string(&outcome));
            buffer_destroy(&outcome);
        }
    }
}
