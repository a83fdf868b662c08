#include "report/github/summary.h"

#include "base/escape.h"
#include "base/number.h"
#include "os/file.h"
#include "report/bench_markdown.h"
#include "report/github/quote.h"
#include "report/outcome.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* GitHub drops a summary of more than 1 MiB. These keep it below that, whatever is escaped. */
enum {
    MOST_LISTED = 30,
    MOST_QUOTED = 10,
    QUOTED_LINES = 30,
    LONGEST_TEXT = 300,
};

static void add_code(struct buffer *out, const char *text) {
    struct slice start = github_start_of(text, LONGEST_TEXT);
    struct buffer line = {0};
    for (size_t i = 0; i < start.length; i++) {
        buffer_append(&line, start.data[i] == '\n' ? " " : &start.data[i], 1);
    }
    escape_markdown_code(out, buffer_slice(&line), false);
    buffer_destroy(&line);
    buffer_add(out, text[start.length] ? "..." : "");
}

/* In a fenced block only a fence is markup, and only one that is as long as the first. */
static void add_block(struct buffer *out, struct slice output) {
    struct buffer safe = {0};
    escape_output(&safe, output);
    struct buffer fence = {0};
    buffer_add(&fence, "```");
    while (strstr(buffer_string(&safe), buffer_string(&fence))) {
        buffer_put(&fence, '`');
    }
    if (safe.length) {
        buffer_format(out, "%s\n%s\n%s\n\n", fence.data, safe.data, fence.data);
    }
    buffer_destroy(&fence);
    buffer_destroy(&safe);
}

static void add_result(struct github_section *section, const struct result *result, bool fails) {
    struct buffer *out = &section->text;
    struct arena arena = {0};
    buffer_format(out, "%s**%s** ", fails ? "" : "- ", status_name(result->status));
    add_code(out, result->id);
    if (result->reason || fails) {
        buffer_add(out, ": ");
        add_code(out, github_reason(&arena, result));
    }
    buffer_add(out, fails ? "\n\n" : "\n");
    if (fails && section->count <= MOST_QUOTED) {
        add_block(out, github_end_of(result->output, QUOTED_LINES));
    }
    arena_destroy(&arena);
}

void github_summary_observe(struct github_summary *summary, const struct event *event) {
    const struct result *result = event->result;
    if (event->run->bench) {
        bench_digest_observe(&summary->digest, event);
    }
    if (event->kind != EVENT_RESULT || result->status == STATUS_NOT_RUN) {
        return;
    }
    bool fails = result_fails_run(result);
    enum change change = fails ? CHANGE_BROKE : result->change;
    bool is_secondary = fails && result_is_secondary(result);
    struct github_section *section =
        is_secondary ? &summary->secondary_failures : &summary->sections[change];
    if ((change != CHANGE_NONE || result->status == STATUS_FLAKY) &&
        section->count++ < MOST_LISTED) {
        add_result(section, result, fails && !is_secondary);
    }
}

static void add_rest(struct buffer *out, size_t count, size_t shown) {
    if (count > shown) {
        buffer_format(out, "\nAnd %zu more.\n", count - shown);
    }
}

static void add_section(struct buffer *out, struct github_section *section, const char *title) {
    if (section->count) {
        buffer_format(out, "\n#### %s (%zu)\n\n%s", title, section->count,
                      buffer_string(&section->text));
        add_rest(out, section->count, MOST_LISTED);
    }
}

static void add_list(struct buffer *out, string_list texts, const char *title) {
    if (texts.count) {
        buffer_format(out, "\n#### %s (%zu)\n\n", title, texts.count);
    }
    for (size_t i = 0; i < texts.count && i < MOST_LISTED; i++) {
        buffer_add(out, "- ");
        add_code(out, texts.items[i]);
        buffer_put(out, '\n');
    }
    add_rest(out, texts.count, MOST_LISTED);
}

static void add_stage(struct buffer *out, const struct stage *stage) {
    buffer_add(out, "- ");
    add_code(out, stage->name);
    buffer_format(out, ": **%s**", status_name(stage->result.status));
    if (stage->errors || stage->warnings) {
        buffer_format(out, ", %zu error%s, %zu warning%s", stage->errors,
                      number_plural(stage->errors), stage->warnings,
                      number_plural(stage->warnings));
    }
    size_t lines = 0;
    size_t covered = 0;
    for (size_t i = 0; i < stage->covered_files.count; i++) {
        lines += stage->covered_files.items[i].lines;
        covered += stage->covered_files.items[i].covered;
    }
    if (lines) {
        size_t tenths = covered * 1000 / lines;
        buffer_format(out, ", %zu.%zu%% of %zu lines ran", tenths / 10, tenths % 10, lines);
        buffer_add(out, stage->is_lower_bound ? ", at least" : "");
    }
    buffer_put(out, '\n');
}

static void add_failed_stage(struct buffer *out, const struct stage *stage) {
    struct arena arena = {0};
    buffer_add(out, "\n#### ");
    add_code(out, stage->name);
    buffer_add(out, " did not succeed\n\n");
    add_code(out, github_reason(&arena, &stage->result));
    buffer_add(out, "\n\n");
    size_t shown = 0;
    for (size_t i = 0; i < stage->diagnostics.count && shown < MOST_QUOTED; i++) {
        const struct diagnostic *diagnostic = &stage->diagnostics.items[i];
        if (diagnostic->is_error) {
            shown++;
            add_code(out, diagnostic->text);
            buffer_add(out, "\n\n");
            add_block(out, github_end_of(github_excerpt(diagnostic), QUOTED_LINES));
        }
    }
    add_block(out, shown ? slice_of("") : github_end_of(stage->result.output, QUOTED_LINES));
    add_rest(out, stage->errors, shown);
    arena_destroy(&arena);
}

static void add_stages(struct buffer *out, const struct run *run) {
    buffer_add(out, run->stages.count ? "\n" : "");
    for (size_t i = 0; i < run->stages.count && i < MOST_LISTED; i++) {
        add_stage(out, run->stages.items[i]);
    }
    add_rest(out, run->stages.count, MOST_LISTED);
    const struct stage *failed = run_failed_stage(run);
    if (failed && !(failed->kind == STAGE_TEST && run->failures)) {
        add_failed_stage(out, failed);
    }
}

static void add_heading(struct buffer *out, const struct run *run, const char *verdict) {
    struct arena arena = {0};
    const char *name = run->build && run->build->name ? run->build->name : run->name;
    buffer_format(out, "### tare: %s\n\n", verdict);
    if (name) {
        add_code(out, name);
        buffer_add(out, ": ");
    }
    buffer_add(out, outcome_counts(&arena, run));
    if (run->seconds > 0) {
        buffer_format(out, " in %s", number_duration(run->seconds).text);
    }
    if (run->shard) {
        buffer_add(out, ", shard ");
        add_code(out, run->shard);
    }
    buffer_add(out, ".\n");
    arena_destroy(&arena);
}

static void add_run(struct buffer *out, struct github_summary *summary, const struct run *run,
                    const char *verdict) {
    struct github_section *sections = summary->sections;
    add_heading(out, run, verdict);
    add_stages(out, run);
    add_list(out, run->problems, "Problems outside the tests");
    add_section(out, &sections[CHANGE_BROKE],
                run->baseline ? "Broke since the baseline" : "Failures");
    add_section(out, &summary->secondary_failures, "Not started, since what they need failed");
    add_list(out, run->missing, "Missing since the baseline");
    add_section(out, &sections[CHANGE_NONE], "Flaky");
    add_section(out, &sections[CHANGE_FIXED], "Fixed since the baseline");
    add_section(out, &sections[CHANGE_CHANGED], "Known failures that now fail in another way");
    add_section(out, &sections[CHANGE_SKIPPED], "Known failures that are now skipped");
    add_section(out, &sections[CHANGE_KNOWN], "Known failures");
}

bool github_summary_write(struct github_summary *summary, const struct run *run,
                          const char *verdict, struct error *err) {
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    if (!path || !path[0]) {
        return true;
    }
    struct buffer out = {0};
    buffer_put(&out, '\n');
    if (run->bench) {
        bench_markdown(&out, &summary->digest, run);
    } else {
        add_run(&out, summary, run, verdict);
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && file_write_all(fd, buffer_slice(&out))) ||
              FAIL_ERRNO(err, "cannot write the job summary %s", path);
    if (fd >= 0) {
        close(fd);
    }
    buffer_destroy(&out);
    return ok;
}

void github_summary_destroy(struct github_summary *summary) {
    bench_digest_destroy(&summary->digest);
    buffer_destroy(&summary->secondary_failures.text);
    for (enum change change = 0; change < CHANGE_COUNT; change++) {
        buffer_destroy(&summary->sections[change].text);
    }
}
