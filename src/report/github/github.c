/* On GitHub Actions: failures as annotations, and a summary of the job. It never fails, since
 * nobody asked for it. */
#include "base/escape.h"
#include "base/job_log.h"
#include "os/file.h"
#include "report/bench_table.h"
#include "report/github/place.h"
#include "report/github/summary.h"
#include "report/outcome.h"
#include "report/quote.h"

#include <unistd.h>

enum {
    /* GitHub shows no more errors of one step, and no more warnings. */
    MOST_ANNOTATIONS = 10,
    QUOTED_LINES = 20,
    LONGEST_TITLE = 200,
    LONGEST_REASON = 1000,
};

struct github {
    struct report report;
    size_t errors;
    size_t warnings;
};

struct annotation {
    bool is_error;
    struct github_place place;
    const char *title;
    const char *reason;
    struct slice output;
};

/** The runner decodes just those of `special`, which differ between a message and a property. */
static void add_encoded(struct buffer *line, struct slice text, const char *special) {
    struct buffer safe = {0};
    escape_output(&safe, text);
    for (size_t i = 0; i < safe.length; i++) {
        if (strchr(special, safe.data[i])) {
            buffer_format(line, "%%%02X", (unsigned)safe.data[i]);
        } else if (safe.data[i] == '[' && job_log_would_command(line, '[')) {
            buffer_add(line, "\\x5b");
        } else {
            buffer_put(line, safe.data[i]);
        }
    }
    buffer_destroy(&safe);
}

static void annotate(struct github *github, const struct annotation *annotation) {
    static const char IN_PROPERTY[] = "%\n:,";
    static const char IN_MESSAGE[] = "%\n";
    if ((annotation->is_error ? github->errors++ : github->warnings++) >= MOST_ANNOTATIONS) {
        return;
    }
    int fd = github->report.context->screen.fd;
    struct buffer line = {0};
    /* A terminal may be showing the progress line. */
    buffer_format(&line, "%s::%s ", isatty(fd) ? "\n" : "",
                  annotation->is_error ? "error" : "warning");
    if (annotation->place.file) {
        buffer_add(&line, "file=");
        add_encoded(&line, slice_of(annotation->place.file), IN_PROPERTY);
        buffer_put(&line, ',');
    }
    if (annotation->place.file && annotation->place.line) {
        buffer_format(&line, "line=%zu,", annotation->place.line);
    }
    buffer_add(&line, "title=");
    add_encoded(&line, quote_start(annotation->title, LONGEST_TITLE), IN_PROPERTY);
    buffer_add(&line, "::");
    add_encoded(&line, quote_start(annotation->reason, LONGEST_REASON), IN_MESSAGE);
    struct slice quote = quote_last_lines(annotation->output, QUOTED_LINES);
    buffer_add(&line, quote.length ? "%0A" : "");
    add_encoded(&line, quote, IN_MESSAGE);
    buffer_put(&line, '\n');
    file_write_all(fd, buffer_slice(&line));
    buffer_destroy(&line);
}

static void annotate_result(struct github *github, struct arena *arena, const struct run *run,
                            const struct result *result) {
    bool fails = result_fails_run(result);
    /* What kept tests from their turn has an annotation of its own, and there are only ten. */
    if (result->status == STATUS_NOT_RUN || result_is_secondary(result) ||
        (!fails && result->status != STATUS_FLAKY) ||
        (fails ? github->errors : github->warnings) >= MOST_ANNOTATIONS) {
        return;
    }
    annotate(github,
             &(struct annotation){
                 .is_error = fails,
                 .place = github_place_of_result(arena, run, result),
                 .title = arena_format(arena, "%s: %s", status_name(result->status), result->id),
                 .reason = arena_format(arena, "%s%s", quote_reason(result),
                                        quote_change(result->status, result->change)),
                 .output = fails ? result->output : slice_of(""),
             });
}

/** Returns how many errors it had to show. */
static size_t annotate_diagnostics(struct github *github, struct arena *arena,
                                   const struct run *run, const struct stage *stage) {
    size_t errors = 0;
    for (size_t i = 0; i < stage->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &stage->diagnostics.items[i];
        bool is_error = diagnostic->is_error && stage_fails_run(stage);
        errors += is_error;
        annotate(github, &(struct annotation){
                             .is_error = is_error,
                             .place = github_place_of_diagnostic(arena, run, diagnostic),
                             .title = stage->name,
                             .reason = diagnostic->text,
                             .output = quote_excerpt(diagnostic),
                         });
    }
    return errors;
}

static void annotate_stage(struct github *github, struct arena *arena, const struct run *run,
                           const struct stage *stage) {
    bool is_told = annotate_diagnostics(github, arena, run, stage) > 0 ||
                   (stage->kind == STAGE_TEST && github->errors);
    if (!is_told && status_fails(stage->result.status) && stage->result.status != STATUS_NOT_RUN) {
        annotate(github, &(struct annotation){.is_error = stage_fails_run(stage),
                                              .title = stage->name,
                                              .reason = quote_reason(&stage->result),
                                              .output = stage->result.output});
    }
}

/* A test that is slower has a result that fails. */
static void annotate_comparison(struct github *github, struct arena *arena,
                                const struct comparison *comparison) {
    const struct estimate *estimate = &comparison->estimate;
    if (estimate->trend != TREND_INCONCLUSIVE) {
        return;
    }
    annotate(
        github,
        &(struct annotation){
            .title = arena_format(arena, "%s: %s", trend_name(estimate->trend), comparison->id),
            .reason = arena_format(arena, "%s: %s (%s)", comparison_title(arena, comparison),
                                   comparison_change(estimate->ratio).text,
                                   bench_interval(arena, estimate)),
        });
}

static void annotate_problem(struct github *github, struct arena *arena, const struct run *run,
                             const char *text) {
    annotate(github,
             &(struct annotation){
                 .is_error = true,
                 .place = github_place_of_result(arena, run, &(struct result){.reason = text}),
                 .title = "tare",
                 .reason = text,
             });
}

static void finish(struct github *github, struct arena *arena, const struct run *run) {
    struct error err;
    const char *verdict = outcome_in(github->report.context, run);
    for (size_t i = 0; run->fail_on_missing && i < run->missing.count; i++) {
        annotate(github, &(struct annotation){
                             .is_error = true,
                             .title = arena_format(arena, "missing: %s", run->missing.items[i]),
                             .reason = "it was in the baseline, and is gone"});
    }
    if (!github->errors && outcome_is_bad(github->report.context, run)) {
        const char *reason = arena_format(arena, "%s: %s", verdict, outcome_counts(arena, run));
        annotate(github, &(struct annotation){.is_error = true, .title = "tare", .reason = reason});
    }
    if (!github_summary_write(&github->report.context->digest, run, verdict, &err)) {
        github->warnings = 0;
        annotate(github, &(struct annotation){.title = "tare", .reason = err.message});
    }
}

static bool handle(void *state, const struct event *event, struct error *err) {
    (void)err;
    struct github *github = state;
    struct arena arena = {0};
    if (event->kind == EVENT_RESULT) {
        annotate_result(github, &arena, event->run, event->result);
    } else if (event->kind == EVENT_STAGE) {
        annotate_stage(github, &arena, event->run, event->stage);
    } else if (event->kind == EVENT_COMPARISON) {
        annotate_comparison(github, &arena, event->comparison);
    } else if (event->kind == EVENT_PROBLEM) {
        annotate_problem(github, &arena, event->run, event->text);
    } else if (event->kind == EVENT_RUN_FINISHED) {
        finish(github, &arena, event->run);
    }
    arena_destroy(&arena);
    return true;
}

const struct report_kind GITHUB_REPORT = {
    .is_wanted = job_log_is_read,
    .tells_refusal = true,
    .size = sizeof(struct github),
    .handle = handle,
};
