#include "measure/gpu/sheet.h"

#include "base/text.h"
#include "measure/gpu/activity.h"

#include <limits.h>
#include <strings.h>

/* Three years. A time beyond it is a timestamp, or two numbers run together. */
static const uint64_t MOST_NANOSECONDS = UINT64_C(100000000000000000);

static bool has(const struct sheet *sheet, enum column column) {
    return sheet->header.columns[column] != NO_COLUMN;
}

static const char *cell(const struct sheet *sheet, const struct csv_row *row, enum column column) {
    return csv_cell(row, sheet->header.columns[column]);
}

/** `text` as a string, until the key is next used. */
static const char *key_of(struct sheet *sheet, struct slice text) {
    sheet->key.length = 0;
    buffer_append(&sheet->key, text.data, text.length);
    return buffer_string(&sheet->key);
}

static bool set_unit(struct sheet *sheet, const char *unit, struct error *err) {
    sheet->unit = decimal_time_unit(unit);
    if (!unit[0]) {
        return FAIL(err, "the times have no unit; use the file as the profiler wrote it");
    }
    return sheet->unit >= 0 ||
           FAIL(err, "unknown unit of time \"%.40s\"; %s", unit,
                text_is_utf8(slice_of(unit)) ? "tare knows ns, us, ms and s"
                                             : "it is not UTF-8, so save the file as UTF-8");
}

bool sheet_open(struct sheet *sheet, struct arena *arena, const struct header_row *header,
                const struct csv_row *row, char delimiter, struct mark_evidence *evidence,
                struct error *err) {
    *sheet = (struct sheet){.header = *header,
                            .delimiter = delimiter,
                            .evidence = evidence,
                            .unit = header->layout->unit == UNIT_IN_NEXT_ROW ? -1 : 0,
                            .tally.arena = arena,
                            .narrowest = header->columns[COLUMN_METRIC] == NO_COLUMN
                                             ? header->width
                                             : header->columns[COLUMN_TIME] + 1,
                            .finest_stamp = INT_MAX};
    struct slice unit = layout_unit(cell(sheet, row, COLUMN_TIME));
    sheet->has_units_in_cells = header->layout->unit == UNIT_IN_HEADER && !unit.length;
    return !unit.length || set_unit(sheet, arena_copy(arena, unit.data, unit.length), err);
}

/** The marks that the numbers of the file prove: in the column of times, or else in any. */
static unsigned search_marks(const struct sheet *sheet) {
    struct csv_row row = {0};
    unsigned in_times = 0;
    unsigned in_any = 0;
    struct slice rest = sheet->evidence->text;
    for (struct slice line; text_next_line(&rest, &line);) {
        csv_split(&row, line, sheet->delimiter);
        for (size_t i = 0; i < row.filled && row.filled > sheet->header.columns[COLUMN_TIME]; i++) {
            unsigned marks = decimal_marks(csv_cell(&row, i));
            if (marks != MARK_EITHER && i != sheet->header.columns[COLUMN_VERSION]) {
                in_any |= marks;
                in_times |= i == sheet->header.columns[COLUMN_TIME] ? marks : 0;
            }
        }
    }
    csv_destroy(&row);
    return in_times ? in_times : in_any;
}

/** The decimal mark of a number that parses with both, or MARK_EITHER if nothing tells. */
static unsigned choose_mark(const struct sheet *sheet, const char *text, bool is_whole) {
    const char *mark = strpbrk(text, ".,");
    if (!mark) {
        return MARK_POINT;
    }
    if (!sheet->evidence->is_known) {
        sheet->evidence->marks = search_marks(sheet);
        sheet->evidence->is_known = true;
    }
    unsigned marks = sheet->evidence->marks;
    unsigned as_written = *mark == '.' ? MARK_POINT : MARK_COMMA;
    if (is_whole && (marks != as_written || strcmp(mark + 1, "000") != 0)) {
        return MARK_EITHER ^ as_written;
    }
    if (marks == MARK_POINT || marks == MARK_COMMA) {
        return marks;
    }
    return sheet->delimiter == ',' && as_written == MARK_POINT ? MARK_POINT : MARK_EITHER;
}

static bool fail_number(const char *text, const char *number, const char *wanted,
                        struct error *err) {
    return decimal_is_misgrouped(number)
               ? FAIL(err,
                      "%.40s is ambiguous: its digits are not grouped in threes by commas, points "
                      "or "
                      "spaces; save the numbers without groups, or run the profiler with LC_ALL=C",
                      text)
               : FAIL(err, "\"%.40s\" stands where a %s belongs; the table is damaged", text,
                      wanted);
}

static bool read_number(const struct sheet *sheet, const char *text, bool is_whole,
                        struct decimal *number, struct error *err) {
    *number = (struct decimal){0};
    unsigned mark = decimal_marks(text);
    if (!mark) {
        return fail_number(text, text, "number", err);
    }
    mark = mark == MARK_EITHER ? choose_mark(sheet, text, is_whole) : mark;
    if (mark == MARK_EITHER) {
        return FAIL(err,
                    "nothing tells whether %s has a decimal mark or groups its digits; "
                    "save the numbers without groups",
                    text);
    }
    return decimal_parse(text, (enum decimal_mark)mark, number);
}

static bool read_whole(const struct sheet *sheet, const char *text, int power,
                       struct decimal *number, uint64_t *whole, struct error *err) {
    return read_number(sheet, text, power == 0, number, err) &&
           (decimal_scale(*number, power, whole) || FAIL(err, "%.40s is too large", text));
}

/** The length of the number in a cell such as "7.980 ms". */
static size_t length_before_unit(const char *text) {
    return strspn(text, "0123456789., '");
}

/* Such a time is scaled to fit its unit, so a lone mark in it is a decimal one. `time` comes out in
 * nanoseconds. */
static bool read_time_with_unit(struct sheet *sheet, const char *text, struct decimal *time,
                                uint64_t *nanoseconds, struct error *err) {
    size_t length = length_before_unit(text);
    if (!set_unit(sheet, text + length, err)) {
        return false;
    }
    const char *number = key_of(sheet, text_trim((struct slice){text, length}));
    enum decimal_mark mark = strchr(number, ',') ? MARK_COMMA : MARK_POINT;
    if (!decimal_parse(number, mark, time) && !decimal_parse(number, MARK_POINT, time)) {
        return fail_number(text, number, "time", err);
    }
    time->exponent += sheet->unit;
    return decimal_scale(*time, 0, nanoseconds) || FAIL(err, "%.40s is too large", text);
}

static bool read_time(struct sheet *sheet, const struct csv_row *row, struct decimal *time,
                      uint64_t *nanoseconds, struct error *err) {
    const char *text = cell(sheet, row, COLUMN_TIME);
    if (sheet->has_units_in_cells) {
        return read_time_with_unit(sheet, text, time, nanoseconds, err);
    }
    return (!has(sheet, COLUMN_UNIT) || set_unit(sheet, cell(sheet, row, COLUMN_UNIT), err)) &&
           read_whole(sheet, text, sheet->unit, time, nanoseconds, err);
}

static bool subtract_start(struct sheet *sheet, const struct csv_row *row, struct decimal end,
                           uint64_t *time, struct error *err) {
    struct decimal start;
    uint64_t nanoseconds = 0;
    if (!read_whole(sheet, cell(sheet, row, COLUMN_START), 0, &start, &nanoseconds, err)) {
        return false;
    }
    int finest = start.exponent < end.exponent ? start.exponent : end.exponent;
    sheet->finest_stamp = finest < sheet->finest_stamp ? finest : sheet->finest_stamp;
    if (nanoseconds > *time) {
        return FAIL(err, "it ends before it starts; the table is damaged");
    }
    *time -= nanoseconds;
    return true;
}

static bool note_share(struct sheet *sheet, const struct csv_row *row, struct decimal time,
                       struct error *err) {
    const char *text = cell(sheet, row, COLUMN_SHARE);
    text = key_of(sheet, text_trim((struct slice){text, strcspn(text, "%")}));
    struct decimal percent;
    enum decimal_mark mark = strchr(text, ',') ? MARK_COMMA : MARK_POINT;
    bool parses = decimal_parse(text, mark, &percent);
    if (parses ? decimal_value(percent) > 101 : decimal_marks(text) != 0) {
        return FAIL(err,
                    "%.40s is no percentage; a spreadsheet may have taken the decimal marks for "
                    "groups, so use the file as the profiler wrote it",
                    text);
    }
    shares_add(&sheet->shares, time, parses ? percent : (struct decimal){0});
    return true;
}

static bool read_amount(struct sheet *sheet, const struct csv_row *row, struct gpu_amount *amount,
                        struct error *err) {
    struct decimal time;
    struct decimal calls;
    amount->calls = 1;
    if (!read_time(sheet, row, &time, &amount->nanoseconds, err) ||
        (has(sheet, COLUMN_START) &&
         !subtract_start(sheet, row, time, &amount->nanoseconds, err)) ||
        (has(sheet, COLUMN_CALLS) &&
         !read_whole(sheet, cell(sheet, row, COLUMN_CALLS), 0, &calls, &amount->calls, err))) {
        return false;
    }
    uint64_t factor = sheet->header.layout->is_average && amount->calls ? amount->calls : 1;
    if (amount->nanoseconds > MOST_NANOSECONDS / factor || amount->calls > MOST_NANOSECONDS) {
        return FAIL(err, "its time or its count is too large to be true; the table is damaged");
    }
    amount->nanoseconds *= factor;
    return !has(sheet, COLUMN_SHARE) || note_share(sheet, row, time, err);
}

static bool is_duration(const struct sheet *sheet, const struct csv_row *row) {
    const char *metric = cell(sheet, row, COLUMN_METRIC);
    return !has(sheet, COLUMN_METRIC) || strcasecmp(metric, "Duration") == 0 ||
           strcasecmp(metric, "gpu__time_duration.sum") == 0;
}

/** Whether this is the first row that times its launch. */
static bool times_launch(struct sheet *sheet, const struct csv_row *row) {
    if (!has(sheet, COLUMN_LAUNCH)) {
        return is_duration(sheet, row);
    }
    sheet->key.length = 0;
    buffer_format(&sheet->key, "%s %s", cell(sheet, row, COLUMN_PROCESS),
                  cell(sheet, row, COLUMN_LAUNCH));
    bool *is_timed = table_get(&sheet->launches, buffer_string(&sheet->key));
    if (!is_timed) {
        is_timed = ARENA_NEW(sheet->tally.arena, bool, 1);
        table_put(&sheet->launches, arena_string(sheet->tally.arena, buffer_string(&sheet->key)),
                  is_timed);
        sheet->untimed++;
    }
    bool is_first = !*is_timed && is_duration(sheet, row);
    *is_timed |= is_first;
    sheet->untimed -= is_first;
    return is_first;
}

enum row_type {
    ROW_GPU,
    ROW_API_IN_TOTAL, /**< Its time is part of what the percentages are of. */
    ROW_API,
    ROW_UNKNOWN,
};

static enum row_type type_of(const struct sheet *sheet, const struct csv_row *row) {
    const char *type = cell(sheet, row, COLUMN_TYPE);
    if (!has(sheet, COLUMN_TYPE) || has(sheet, COLUMN_LAUNCH) ||
        strcasecmp(type, "GPU activities") == 0 || strcasestr(type, "KERNEL") ||
        strcasestr(type, "MEMORY")) {
        return ROW_GPU;
    }
    if (strcasestr(type, "_API")) {
        return ROW_API_IN_TOTAL;
    }
    bool is_host = strcasestr(type, "API") || strcasestr(type, "Open") || strcasestr(type, "Range");
    return is_host ? ROW_API : ROW_UNKNOWN;
}

static enum gpu_work work_of(const struct sheet *sheet, const struct csv_row *row) {
    const char *name = cell(sheet, row, COLUMN_NAME);
    enum gpu_work work = sheet->header.layout->unit == UNIT_NANOSECONDS
                             ? activity_classify_rocm(name)
                             : activity_classify(name);
    bool is_call =
        work == GPU_KERNEL && has(sheet, COLUMN_GRID) && !cell(sheet, row, COLUMN_GRID)[0];
    return is_call || type_of(sheet, row) != ROW_GPU ? GPU_WORKS : work;
}

static void add_work(struct sheet *sheet, enum gpu_work work, const char *name,
                     struct gpu_amount amount) {
    sheet->has_other_than_api |= !activity_is_rocm_api(name);
    size_t length = has(sheet, COLUMN_GRID) ? activity_name_length(name) : strlen(name);
    gpu_tally_add(&sheet->tally, work, key_of(sheet, (struct slice){name, length}), amount);
}

bool sheet_fits(const struct sheet *sheet, const struct csv_row *row) {
    if (row->is_broken || row->filled > sheet->header.width ||
        row->count <= sheet->header.columns[COLUMN_TIME]) {
        return false;
    }
    const char *name = cell(sheet, row, COLUMN_NAME);
    bool has_name = name[0] && !activity_is_cut(name) && !strpbrk(name, "\r\n");
    return sheet->unit < 0 ||
           (has_name && (has(sheet, COLUMN_METRIC) || row->count * 2 > sheet->header.width));
}

bool sheet_add(struct sheet *sheet, const struct csv_row *row, struct error *err) {
    if (sheet->unit < 0) {
        const char *unit = cell(sheet, row, COLUMN_TIME);
        if (!length_before_unit(unit) || decimal_marks(unit)) {
            return set_unit(sheet, decimal_marks(unit) ? "" : unit, err);
        }
        sheet->has_units_in_cells = true;
        sheet->unit = 0;
    }
    sheet->rows++;
    sheet->narrowest = row->filled < sheet->narrowest ? row->filled : sheet->narrowest;
    enum row_type type = type_of(sheet, row);
    enum gpu_work work = work_of(sheet, row);
    if (type == ROW_UNKNOWN) {
        return FAIL(err, "unknown type of row \"%.40s\"; the table is damaged",
                    cell(sheet, row, COLUMN_TYPE));
    }
    if (type == ROW_API || (work == GPU_WORKS && !has(sheet, COLUMN_SHARE)) ||
        !times_launch(sheet, row)) {
        return true;
    }
    struct gpu_amount amount;
    if (!read_amount(sheet, row, &amount, err)) {
        return false;
    }
    if (work != GPU_WORKS) {
        add_work(sheet, work, cell(sheet, row, COLUMN_NAME), amount);
    }
    return true;
}

bool sheet_check(const struct sheet *sheet, const char **doubt, struct error *err) {
    if (has(sheet, COLUMN_METRIC) && sheet->rows && !sheet->tally.totals[GPU_KERNEL].calls) {
        return FAIL(err, "the table has no durations; give ncu --metrics gpu__time_duration.sum");
    }
    if (sheet->untimed) {
        return FAIL(err, "the table lacks the duration of %zu launch%s; it is cut off or damaged",
                    sheet->untimed, sheet->untimed == 1 ? "" : "es");
    }
    if (shares_fall_short(&sheet->shares)) {
        return FAIL(err, "the rows of this table add up to %.4g%% of its time; some are missing",
                    sheet->shares.percent);
    }
    if (sheet->finest_stamp > 1 && sheet->finest_stamp != INT_MAX) {
        return FAIL(err, "the timestamps are rounded, as a spreadsheet does it, and the durations "
                         "are lost; use the file as the profiler wrote it");
    }
    if (sheet->finest_stamp == 1) {
        *doubt = "the timestamps are rounded to 10 ns, as a spreadsheet does it";
    } else if (shares_disagree(&sheet->shares)) {
        *doubt = "the times of this table do not agree with its percentages; was it edited?";
    }
    return true;
}

void sheet_destroy(struct sheet *sheet) {
    gpu_tally_destroy(&sheet->tally);
    table_destroy(&sheet->launches);
    buffer_destroy(&sheet->key);
}
