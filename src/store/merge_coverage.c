/* The coverage of several shards together. */
#include "store/coverage.h"
#include "store/merge.h"

/** Fails if a stage's lines are not to be had, as when its report came from another machine. */
static bool read_lines(stage_list stages, struct coverage *coverage) {
    for (size_t i = 0; i < stages.count; i++) {
        attachment_list files = stages.items[i]->result.attachments;
        bool is_read = false;
        for (size_t j = 0; !is_read && j < files.count; j++) {
            is_read = files.items[j].role == ATTACHMENT_COVERAGE && files.items[j].path &&
                      coverage_read(coverage, files.items[j].path, ERROR_IGNORED);
        }
        if (!is_read) {
            return false;
        }
    }
    return true;
}

static void take_most(struct arena *arena, stage_list stages, struct stage *merged) {
    struct table by_path = {0};
    LIST(struct covered_file *) rows = {0};
    for (size_t i = 0; i < stages.count; i++) {
        for (size_t j = 0; j < stages.items[i]->covered_files.count; j++) {
            const struct covered_file *file = &stages.items[i]->covered_files.items[j];
            struct covered_file *row = table_ensure(&by_path, file->path, arena, sizeof *row);
            if (!row->path) {
                LIST_PUSH(arena, &rows, row);
            }
            *row = file->covered >= row->covered ? *file : *row;
        }
    }
    for (size_t i = 0; i < rows.count; i++) {
        LIST_PUSH(arena, &merged->covered_files, *rows.items[i]);
    }
    table_destroy(&by_path);
}

void merge_coverage(struct arena *arena, stage_list stages, struct stage *merged) {
    struct coverage coverage = {0};
    bool has_lines = read_lines(stages, &coverage);
    memset(&merged->covered_files, 0, sizeof merged->covered_files);
    coverage_sort(&coverage);
    for (size_t i = 0; has_lines && i < coverage.files.count; i++) {
        LIST_PUSH(arena, &merged->covered_files, coverage_row(arena, coverage.files.items[i]));
    }
    merged->is_lower_bound = !has_lines;
    if (!has_lines) {
        take_most(arena, stages, merged);
    }
    if (!status_fails(merged->result.status)) {
        merged->result.reason =
            has_lines ? arena_format(arena, "the lines of %zu runs together", stages.count)
                      : "at least these lines ran: each file has its best run's count, since the "
                        "runs' own folders are not here";
    }
    for (size_t i = 0; i < stages.count; i++) {
        double least = stages.items[i]->least_coverage;
        merged->least_coverage = least > merged->least_coverage ? least : merged->least_coverage;
    }
    stage_judge_coverage(arena, merged);
    coverage_destroy(&coverage);
}
