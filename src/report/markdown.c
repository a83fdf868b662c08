#include "report/markdown.h"

#include "base/escape.h"
#include "report/bench_table.h"
#include "report/outcome.h"

enum {
    /* For each table or list, so that the whole fits in a comment. */
    MOST_LINES = 100
};

static void add_code(struct buffer *out, const char *text, bool in_table) {
    escape_markdown_code(out, slice_of(text), in_table);
}

static void add_notes(struct buffer *out, struct arena *arena, const struct bench *bench,
                      const struct comparison *row) {
    size_t start = out->length;
    if (row->estimate.trend == TREND_INCONCLUSIVE) {
        buffer_add(out, bench_advice(arena, bench, row));
    }
    for (size_t i = 0; i < row->kernels.count; i++) {
        buffer_add(out, i ? "; " : "");
        add_code(out, row->kernels.items[i].name, true);
        buffer_format(out, ": %s", bench_kernel_change(arena, &row->kernels.items[i]));
    }
    for (size_t i = 0; i < row->functions.count; i++) {
        buffer_add(out, out->length > start ? "; " : "");
        add_code(out, bench_function_name(arena, &row->functions.items[i]), true);
        buffer_format(out, ": %s", bench_function_change(arena, &row->functions.items[i]));
    }
    for (size_t i = 0; i < row->notes.count; i++) {
        buffer_add(out, out->length > start ? "; " : "");
        add_code(out, row->notes.items[i], true);
    }
}

static void add_row(struct buffer *out, struct arena *arena, const struct bench *bench,
                    const struct comparison *row) {
    const char *bold = row->estimate.trend == TREND_SLOWER ? "**" : "";
    buffer_format(out, "| %s%s%s | ", bold, trend_name(row->estimate.trend), bold);
    add_code(out, row->id, true);
    buffer_add(out, " | ");
    add_code(out, comparison_title(arena, row), true);
    buffer_format(
        out, " | %s | %s | %s | %s | %zu | ", comparison_change(row->estimate.ratio).text,
        bench_interval(arena, &row->estimate), bench_amount(row->medians[SIDE_OLD], row->unit).text,
        bench_amount(row->medians[SIDE_NEW], row->unit).text, row->samples[SIDE_OLD].count);
    add_notes(out, arena, bench, row);
    buffer_add(out, " |\n");
}

void markdown_rest(struct buffer *out, size_t count, size_t shown) {
    if (count > shown) {
        buffer_format(out, "\nAnd %zu more.\n", count - shown);
    }
}

static void add_table(struct buffer *out, struct arena *arena, const struct bench *bench,
                      comparison_list rows) {
    buffer_add(
        out,
        "\n| Verdict | Test | Metric | Change | Change is within | Old | New | Pairs | Note |\n"
        "|---|---|---|--:|---|--:|--:|--:|---|\n");
    for (size_t i = 0; i < rows.count && i < MOST_LINES; i++) {
        add_row(out, arena, bench, rows.items[i]);
    }
    markdown_rest(out, rows.count, MOST_LINES);
}

/* A long list of what did not change is folded away. */
static void add_tables(struct buffer *out, struct arena *arena, const struct bench *bench,
                       comparison_list rows) {
    size_t same = bench_count_unremarkable(rows);
    size_t folded = same > 10 ? same : 0;
    if (rows.count > folded) {
        add_table(out, arena, bench, (comparison_list){rows.items, rows.count - folded});
    }
    if (folded) {
        buffer_format(out, "\n<details><summary>%zu same</summary>\n", folded);
        add_table(out, arena, bench, (comparison_list){rows.items + rows.count - folded, folded});
        buffer_add(out, "\n</details>\n");
    }
}

static void add_remarks(struct buffer *out, const char *title, remark_list remarks) {
    if (remarks.count) {
        buffer_format(out, "\n%s:\n\n", title);
    }
    for (size_t i = 0; i < remarks.count && i < MOST_LINES; i++) {
        buffer_add(out, "- ");
        add_code(out, remarks.items[i].id, false);
        buffer_add(out, ": ");
        add_code(out, remarks.items[i].reason, false);
        buffer_put(out, '\n');
    }
    markdown_rest(out, remarks.count, MOST_LINES);
}

static remark_list list_problems(struct arena *arena, const struct run *run) {
    remark_list problems = {0};
    const struct stage *stage = run_failed_stage(run);
    if (stage) {
        const char *reason = stage->result.reason;
        LIST_PUSH(arena, &problems, (struct bench_remark){stage->name, reason ? reason : "failed"});
    }
    for (size_t i = 0; i < run->problems.count; i++) {
        LIST_PUSH(arena, &problems, (struct bench_remark){"tare", run->problems.items[i]});
    }
    return problems;
}

void markdown_bench(struct buffer *out, const struct digest *digest, const struct run *run) {
    struct arena arena = {0};
    struct bench_table table = bench_table(&arena, digest, run);
    buffer_format(out, "### tare bench: %s\n\n**%s**: ", table.tally, outcome_word(run));
    add_code(out, run->bench.sides[SIDE_NEW], false);
    buffer_add(out, " against ");
    add_code(out, run->bench.sides[SIDE_OLD], false);
    buffer_format(out, ", with a threshold of %.3g%%.\n", 100 * run->bench.threshold);
    add_remarks(out, "Problems", list_problems(&arena, run));
    add_remarks(out, "Failures", table.failures);
    add_tables(out, &arena, &run->bench, table.rows);
    if (table.counting) {
        buffer_format(out, "\n%s\n", table.counting);
    }
    add_remarks(out, "Not compared", table.uncompared);
    arena_destroy(&arena);
}
