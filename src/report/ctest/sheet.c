#include "report/ctest/sheet.h"

#include "base/path.h"
#include "os/file.h"

#include <errno.h>

enum {
    PIECE_SIZE = 64 * 1024,
    USUAL_PASSED_OUTPUT = 1024,
    USUAL_FAILED_OUTPUT = 300 * 1024,
};

bool ctest_sheet_open(struct ctest_sheet *sheet, struct dashboard *dashboard, size_t count,
                      const char *path, struct error *err) {
    sheet->dashboard = dashboard;
    sheet->tests = ARENA_NEW(dashboard->arena, struct ctest_range, count);
    sheet->count = count;
    return file_make_folders(path_folder(dashboard->arena, path), err) &&
           destination_prepare(&sheet->file, dashboard->arena, path, err);
}

void ctest_sheet_begin(struct ctest_sheet *sheet) {
    sheet->start = sheet->dashboard->xml.spool.length;
}

static struct ctest_range take_range(struct ctest_sheet *sheet) {
    struct ctest_range range = {sheet->start, sheet->dashboard->xml.spool.length};
    sheet->start = range.end;
    return range;
}

void ctest_sheet_end_test(struct ctest_sheet *sheet, const struct ctest_entry *entry) {
    sheet->tests[entry->result->position] = take_range(sheet);
}

void ctest_sheet_end_head(struct ctest_sheet *sheet) {
    sheet->head = take_range(sheet);
}

static bool copy(struct ctest_sheet *sheet, struct ctest_range range, struct buffer *pending,
                 struct error *err) {
    struct spool *spool = &sheet->dashboard->xml.spool;
    bool ok = true;
    for (uint64_t at = range.start; ok && !spool->error && at < range.end; at += PIECE_SIZE) {
        spool_read(spool, at, range.end - at < PIECE_SIZE ? (size_t)(range.end - at) : PIECE_SIZE,
                   pending);
        if (pending->length >= PIECE_SIZE) {
            ok = destination_write(&sheet->file, buffer_slice(pending), err);
            pending->length = 0;
        }
    }
    return ok;
}

bool ctest_sheet_finish(struct ctest_sheet *sheet, struct error *err) {
    const struct spool *spool = &sheet->dashboard->xml.spool;
    struct buffer pending = {0};
    bool ok = copy(sheet, sheet->head, &pending, err);
    for (size_t i = 0; ok && i < sheet->count; i++) {
        ok = copy(sheet, sheet->tests[i], &pending, err);
    }
    ok = ok && copy(sheet, take_range(sheet), &pending, err) &&
         destination_write(&sheet->file, buffer_slice(&pending), err);
    buffer_destroy(&pending);
    errno = spool->error;
    return ok &&
           (!spool->error ||
            FAIL_ERRNO(err, "cannot keep %s in a file in %s", sheet->file.name, spool->folder)) &&
           destination_commit(&sheet->file, err);
}

void ctest_sheet_start_excerpt(struct ctest_sheet *sheet, struct excerpt *excerpt,
                               const struct result *result, bool has_passed) {
    const struct dashboard_settings *settings = &sheet->dashboard->run->dashboard;
    uint64_t limit = has_passed ? settings->most_passed_output : settings->most_failed_output;
    limit = limit ? limit : has_passed ? USUAL_PASSED_OUTPUT : USUAL_FAILED_OUTPUT;
    if (result->output_bytes > limit && excerpt_is_unwanted(sheet->dashboard, result)) {
        limit = DASHBOARD_ALL_OUTPUT;
    }
    excerpt_start(excerpt, limit);
    excerpt->truncation = settings->truncation ? settings->truncation : TRUNCATION_TAIL;
    excerpt->is_as_ctest = true;
}

void ctest_sheet_write_output(struct ctest_sheet *sheet, const struct ctest_entry *entry,
                              const char *element) {
    struct slice output = entry->result->output;
    struct excerpt excerpt;
    ctest_sheet_start_excerpt(sheet, &excerpt, entry->result,
                              entry->verdict.outcome == CTEST_PASSED);
    excerpt_add_output(&excerpt, sheet->dashboard, entry->result);
    if (output.length && output.data[output.length - 1] != '\n') {
        excerpt_add(&excerpt, slice_of("\n"));
    }
    excerpt_add(&excerpt, slice_of(entry->was_started ? "" : entry->message));
    excerpt_finish(&excerpt, &sheet->dashboard->xml, element, sheet->packs);
}
