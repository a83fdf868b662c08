#include "measure/gpu/profile.h"

#include "base/path.h"
#include "base/text.h"
#include "measure/gpu/activity.h"
#include "measure/gpu/remarks.h"
#include "measure/gpu/sheet.h"
#include "os/text_file.h"

#include <strings.h>

enum {
    MOST_BYTES = 2047 << 20,
    MOST_VIEWS = 64,
    MOST_WARNINGS = 10,
};

/** The tables of one kind. A file may show the same work in several, such as a summary and a trace.
 */
struct view {
    const struct layout *layout;
    size_t width;
    struct slice report;
    struct gpu_tally tally;
};

struct reader {
    const char *name;
    struct arena arena;
    struct slice rest; /**< From the start of the current line. */
    size_t line;
    struct csv_row row;
    struct remarks remarks;
    struct mark_evidence evidence;

    bool in_table;
    struct sheet sheet;
    struct arena sheet_arena;
    size_t header_line;
    struct slice report;
    bool adjoins; /**< The line before was part of the table. */
    size_t empty_table;

    struct view views[MOST_VIEWS];
    size_t view_count;
    struct gpu_tally *tally;
    string_list *warnings;
    struct error *err;
};

static bool fail_at(const struct reader *reader, size_t line) {
    return FAIL_AT(reader->err, "%s:%zu", reader->name, line);
}

static void warn(const struct reader *reader, size_t line, const char *doubt) {
    if (doubt && reader->warnings->count < MOST_WARNINGS) {
        struct arena *arena = reader->tally->arena;
        strings_format(arena, reader->warnings, "%s:%zu: %s", reader->name, line, doubt);
    }
}

static struct view *find_view(struct reader *reader) {
    const struct header_row *header = &reader->sheet.header;
    /* nvprof's traces grow columns with what a process does; nsys's reports differ by theirs. */
    size_t width = header->layout->unit == UNIT_IN_HEADER ? header->width : 0;
    for (size_t i = 0; i < reader->view_count; i++) {
        struct view *view = &reader->views[i];
        if (view->layout == header->layout && view->width == width &&
            view->report.length == reader->report.length &&
            (!view->report.length ||
             memcmp(view->report.data, reader->report.data, view->report.length) == 0)) {
            return view;
        }
    }
    if (reader->view_count == MOST_VIEWS) {
        return NULL;
    }
    reader->views[reader->view_count] =
        (struct view){header->layout, width, reader->report, {.arena = &reader->arena}};
    return &reader->views[reader->view_count++];
}

static bool holds_api_calls(const struct reader *reader) {
    const struct sheet *sheet = &reader->sheet;
    const char *file = path_name(reader->name);
    return sheet->header.layout->unit == UNIT_NANOSECONDS &&
           sheet->header.columns[COLUMN_CALLS] != NO_COLUMN && !strcasestr(file, "kernel_stats") &&
           (!sheet->has_other_than_api || activity_is_rocm_api_file(file));
}

static bool keep_table(struct reader *reader) {
    const char *doubt = NULL;
    if (!sheet_check(&reader->sheet, &doubt, reader->err)) {
        return false;
    }
    warn(reader, reader->header_line, doubt);
    struct view *view = find_view(reader);
    for (enum gpu_work work = 0; view && work < GPU_WORKS; work++) {
        gpu_tally_merge(&view->tally, &reader->sheet.tally, work);
    }
    return view || FAIL(reader->err, "the file has more than %d kinds of table", MOST_VIEWS);
}

static bool end_table(struct reader *reader) {
    if (!reader->in_table) {
        return true;
    }
    reader->empty_table = reader->sheet.rows ? reader->empty_table : reader->header_line;
    bool ok = holds_api_calls(reader) || keep_table(reader) || fail_at(reader, reader->header_line);
    reader->in_table = false;
    sheet_destroy(&reader->sheet);
    arena_reset(&reader->sheet_arena);
    return ok;
}

static bool begin_table(struct reader *reader, const struct header_row *header, char delimiter) {
    if (!end_table(reader)) {
        return false;
    }
    reader->remarks.promised = 0;
    if (header->layout->is_host || reader->remarks.off_the_gpu) {
        return true;
    }
    reader->in_table = reader->adjoins = true;
    reader->header_line = reader->line;
    reader->report = reader->remarks.report;
    return sheet_open(&reader->sheet, &reader->sheet_arena, header, &reader->row, delimiter,
                      &reader->evidence, reader->err) ||
           fail_at(reader, reader->line);
}

/** Returns the delimiter, or 0 if `line` heads no known table. */
static char find_header(struct reader *reader, struct slice line, struct header_row *header) {
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        if (memchr(line.data, *delimiter, line.length)) {
            csv_split(&reader->row, line, *delimiter);
            if (layout_find(&reader->row, header)) {
                return *delimiter;
            }
        }
    }
    return 0;
}

/* Someone's sum below the table would count everything twice. */
static bool is_sum(const struct reader *reader) {
    const char *first = csv_cell(&reader->row, 0);
    const struct sheet *sheet = &reader->sheet;
    if (strcasecmp(first, "Total") != 0 && strcasecmp(first, "Sum") != 0) {
        return false;
    }
    return sheet->header.columns[COLUMN_NAME] != 0 || reader->row.filled < sheet->header.width ||
           strcmp(first, "Total") == 0;
}

/** Whether a line that does not fit the table was once a row, and is not the program's output. */
static bool is_remnant(const struct reader *reader, bool is_unended) {
    const struct csv_row *row = &reader->row;
    size_t numbers = 0;
    for (size_t i = 0; i < row->filled; i++) {
        numbers += decimal_marks(csv_cell(row, i)) != 0;
    }
    bool is_wide = row->filled * 2 > reader->sheet.header.width;
    if (reader->adjoins) {
        return numbers || is_wide || row->is_broken || is_unended;
    }
    return is_wide && numbers;
}

/** Reads the record at the current line, of which `length` says how far it reaches. */
static bool read_row(struct reader *reader, struct slice line, size_t *length) {
    struct sheet *sheet = &reader->sheet;
    struct csv_row *row = &reader->row;
    csv_split(row, line, sheet->delimiter);
    /* Only ncu's advice may span lines. */
    if (row->is_broken && reader->adjoins && sheet->header.columns[COLUMN_METRIC] != NO_COLUMN) {
        *length = csv_split(row, reader->rest, sheet->delimiter);
    }
    /* Early versions of rocprof quote no name. */
    if (row->filled > sheet->header.width) {
        csv_rejoin_name(row, sheet->header.columns[COLUMN_NAME], row->filled - sheet->header.width);
    }
    bool is_unended = *length == reader->rest.length;
    if ((!row->filled && !row->is_broken) || is_sum(reader)) {
        reader->adjoins = false;
        return true;
    }
    if (sheet->unit >= 0 && layout_is_header(row)) {
        return end_table(reader);
    }
    if (sheet_fits(sheet, row) && !(is_unended && row->filled < sheet->narrowest)) {
        reader->adjoins = true;
        return sheet_add(sheet, row, reader->err) || fail_at(reader, reader->line);
    }
    if (is_remnant(reader, is_unended)) {
        error_set(reader->err, "this row of the table that starts at line %zu is %s",
                  reader->header_line, is_unended ? "cut off" : "damaged");
        return fail_at(reader, reader->line);
    }
    return true;
}

static bool read_remark(struct reader *reader, struct slice line) {
    reader->adjoins = false;
    if (!remarks_read(&reader->remarks, line, reader->line, reader->err)) {
        return fail_at(reader, reader->line);
    }
    warn(reader, reader->line, reader->remarks.doubt);
    return true;
}

static bool read_line(struct reader *reader, struct slice line, size_t *length) {
    struct header_row header;
    if (line.length == reader->rest.length && remarks_is_cut(line)) {
        error_set(reader->err, "the file is cut off in this line");
        return fail_at(reader, reader->line);
    }
    if (remarks_match(line)) {
        return read_remark(reader, line);
    }
    char delimiter = find_header(reader, line, &header);
    if (delimiter) {
        return begin_table(reader, &header, delimiter);
    }
    return !reader->in_table || read_row(reader, line, length);
}

static bool read_lines(struct reader *reader) {
    struct slice next = reader->rest;
    for (struct slice line; text_next_line(&next, &line); reader->rest = next) {
        size_t length = line.length;
        reader->line++;
        if (!read_line(reader, line, &length)) {
            return false;
        }
        while (reader->rest.length - next.length < length && text_next_line(&next, &line)) {
            reader->line++;
        }
    }
    return end_table(reader) && (remarks_check(&reader->remarks, reader->err) ||
                                 FAIL_AT(reader->err, "%s", reader->name));
}

static bool was_shown(const struct reader *reader, size_t index, enum gpu_work work) {
    for (size_t i = 0; i < index; i++) {
        const struct view *view = &reader->views[i];
        if (strcmp(view->layout->profiler, reader->views[index].layout->profiler) == 0 &&
            view->tally.totals[work].calls &&
            /* ROCm's copies are split between its tables, not repeated. */
            (work == GPU_KERNEL || view->layout->unit != UNIT_NANOSECONDS ||
             !view->tally.kernels.count == !reader->views[index].tally.kernels.count)) {
            return true;
        }
    }
    return false;
}

static bool add_views(const struct reader *reader) {
    uint64_t before = gpu_tally_nanoseconds(reader->tally);
    for (size_t i = 0; i < reader->view_count; i++) {
        const struct view *view = &reader->views[i];
        for (enum gpu_work work = 0; work < GPU_WORKS; work++) {
            if (view->tally.totals[work].calls && !was_shown(reader, i, work)) {
                gpu_tally_merge(reader->tally, &view->tally, work);
                gpu_tally_credit(reader->tally, view->layout->profiler);
            }
        }
    }
    uint64_t after = gpu_tally_nanoseconds(reader->tally);
    if (reader->empty_table && after > before) {
        error_set(reader->err, "this table has no rows; the file is cut off");
        return fail_at(reader, reader->empty_table);
    }
    return after <= INT64_MAX ||
           FAIL(reader->err, "%s: the times are too large to be true", reader->name);
}

bool profile_parse(struct slice text, const char *name, struct gpu_tally *tally,
                   string_list *warnings, struct error *err) {
    struct reader reader = {.name = name,
                            .rest = text,
                            .evidence.text = text,
                            .tally = tally,
                            .warnings = warnings,
                            .err = err};
    /* The program's output may lie between the tables, so only a file with none must be text. */
    bool ok = read_lines(&reader) && (reader.view_count || text_refuse_nul(text, name, err)) &&
              add_views(&reader);
    if (reader.in_table) {
        sheet_destroy(&reader.sheet);
    }
    for (size_t i = 0; i < reader.view_count; i++) {
        gpu_tally_destroy(&reader.views[i].tally);
    }
    csv_destroy(&reader.row);
    arena_destroy(&reader.sheet_arena);
    arena_destroy(&reader.arena);
    return ok;
}

bool profile_read(const char *path, const char *name, struct gpu_tally *tally,
                  string_list *warnings, struct error *err) {
    struct buffer text = {0};
    bool ok = text_read_with_nuls(path, MOST_BYTES, &text, err) &&
              profile_parse(buffer_slice(&text), name, tally, warnings, err);
    buffer_destroy(&text);
    return ok;
}
