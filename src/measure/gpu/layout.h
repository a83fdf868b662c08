/* The tables that profilers write, told by their headers. profile.c finds each table with it, and
 * sheet.c its columns. */
#pragma once

#include "measure/gpu/csv.h"

enum column {
    COLUMN_NAME,
    COLUMN_TIME, /**< A duration; or with COLUMN_START, an end. */
    COLUMN_START,
    COLUMN_CALLS,  /**< Without it, a row is one call. */
    COLUMN_SHARE,  /**< The row's percentage of the table's time. */
    COLUMN_TYPE,   /**< Tells the GPU's work from calls of an API. */
    COLUMN_GRID,   /**< Filled in for kernels alone. */
    COLUMN_LAUNCH, /**< With the next: the same in all the rows of one launch. */
    COLUMN_PROCESS,
    COLUMN_METRIC, /**< What the row's value is, which may be no time at all. */
    COLUMN_UNIT,
    COLUMN_VERSION, /**< Holds a point, whatever the decimal mark is. */
    COLUMNS,
};

#define NO_COLUMN SIZE_MAX

enum unit_place {
    UNIT_IN_HEADER,
    UNIT_IN_NEXT_ROW,
    UNIT_IN_COLUMN,
    UNIT_NANOSECONDS,
};

struct layout {
    const char *profiler;
    /** In lower case, with only letters, digits and "%", and without a unit. "|" separates other
     *  spellings, and "?" in front makes the column optional. */
    const char *columns[COLUMNS];
    const char *unless; /**< A column that marks another table. */
    enum unit_place unit;
    bool is_average; /**< The time is that of one call. */
    bool is_host;    /**< It has no GPU time. */
};

struct header_row {
    const struct layout *layout;
    size_t columns[COLUMNS];
    size_t width;
};

/** Whether `row` heads a known table. */
bool layout_find(const struct csv_row *row, struct header_row *header);

/** Whether it heads a table of some other kind. */
bool layout_is_header(const struct csv_row *row);

/** The unit in a heading such as "Total Time (ns)"; empty if there is none. */
struct slice layout_unit(const char *heading);
