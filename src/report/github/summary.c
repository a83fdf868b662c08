#include "report/github/summary.h"

#include "base/escape.h"
#include "model/run_kind.h"
#include "os/file.h"
#include "report/markdown.h"
#include "report/outcome.h"
#include "report/quote.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* GitHub drops a summary of more than 1 MiB. These keep it below that, whatever is escaped. */
enum {
    MOST_LISTED = 30,
    LONGEST_TEXT = 300,
};

static void add_code(struct buffer *out, const char *text) {
    struct slice start = quote_start(text, LONGEST_TEXT);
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

static void add_section(struct buffer *out, digest_lines lines, const char *title, bool quotes) {
    struct arena arena = {0};
    if (lines.count) {
        buffer_format(out, "\n#### %s (%zu)\n\n", title, lines.count);
    }
    for (size_t i = 0; i < lines.count && i < MOST_LISTED; i++) {
        const struct digest_line *line = lines.items[i];
        buffer_format(out, "%s**%s** ", quotes ? "" : "- ", status_name(line->status));
        add_code(out, line->id);
        if (line->reason || quotes) {
            buffer_add(out, ": ");
            add_code(out, arena_format(&arena, "%s%s",
                                       line->reason ? line->reason : status_name(line->status),
                                       quote_change(line->status, line->change)));
        }
        buffer_add(out, quotes ? "\n\n" : "\n");
        add_block(out, line->output);
    }
    markdown_rest(out, lines.count, MOST_LISTED);
    arena_destroy(&arena);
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
    markdown_rest(out, texts.count, MOST_LISTED);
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
    struct covered_file total = outcome_coverage(stage);
    if (total.lines) {
        size_t tenths = total.covered * 1000 / total.lines;
        buffer_format(out, ", %zu.%zu%% of %zu lines ran", tenths / 10, tenths % 10, total.lines);
        buffer_add(out, stage->is_lower_bound ? ", at least" : "");
    }
    buffer_put(out, '\n');
}

static void add_failed_stage(struct buffer *out, const struct stage *stage) {
    buffer_add(out, "\n#### ");
    add_code(out, stage->name);
    buffer_add(out, " did not succeed\n\n");
    add_code(out, quote_reason(&stage->result));
    buffer_add(out, "\n\n");
    size_t shown = 0;
    for (size_t i = 0; i < stage->diagnostics.count && shown < DIGEST_MOST_QUOTED; i++) {
        const struct diagnostic *diagnostic = &stage->diagnostics.items[i];
        if (diagnostic->is_error) {
            shown++;
            add_code(out, diagnostic->text);
            buffer_add(out, "\n\n");
            add_block(out, quote_last_lines(quote_excerpt(diagnostic), DIGEST_QUOTED_LINES));
        }
    }
    add_block(out,
              shown ? slice_of("") : quote_last_lines(stage->result.output, DIGEST_QUOTED_LINES));
    markdown_rest(out, stage->errors, shown);
}

static void add_stages(struct buffer *out, const struct run *run) {
    buffer_add(out, run->stages.count ? "\n" : "");
    for (size_t i = 0; i < run->stages.count && i < MOST_LISTED; i++) {
        add_stage(out, run->stages.items[i]);
    }
    markdown_rest(out, run->stages.count, MOST_LISTED);
    const struct stage *failed = run_failed_stage(run);
    if (failed && !outcome_is_told_by_tests(run, failed)) {
        add_failed_stage(out, failed);
    }
}

static void add_heading(struct buffer *out, const struct run *run, const char *verdict) {
    struct arena arena = {0};
    const char *name = run->build.name ? run->build.name : run->name;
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

static void add_run(struct buffer *out, const struct digest *digest, const struct run *run,
                    const char *verdict) {
    add_heading(out, run, verdict);
    if (digest->batched) {
        buffer_format(out, "\n%zu of the tests ran in batches.\n", digest->batched);
    }
    add_stages(out, run);
    add_list(out, run->problems, "Problems outside the tests");
    add_section(out, digest->failures, run->baseline ? "Broke since the baseline" : "Failures",
                true);
    add_section(out, digest->secondary_failures, "Not started, since what they need failed", false);
    add_list(out, run->missing, "Missing since the baseline");
    add_section(out, digest->changes[CHANGE_NONE], "Flaky", false);
    add_section(out, digest->only_alone, "Failed in a batch, and passed only alone", false);
    add_list(out, run->batch_notes, "Batches that were wrong");
    add_section(out, digest->changes[CHANGE_FIXED], "Fixed since the baseline", false);
    add_section(out, digest->changes[CHANGE_CHANGED], "Known failures that now fail in another way",
                false);
    add_section(out, digest->changes[CHANGE_SKIPPED], "Known failures that are now skipped", false);
    add_section(out, digest->changes[CHANGE_KNOWN], "Known failures", false);
}

bool github_summary_write(const struct digest *digest, const struct run *run, const char *verdict,
                          struct error *err) {
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    if (!path || !path[0]) {
        return true;
    }
    struct buffer out = {0};
    buffer_put(&out, '\n');
    if (run_kind(run)->has_comparisons) {
        markdown_bench(&out, digest, run);
    } else {
        add_run(&out, digest, run, verdict);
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
