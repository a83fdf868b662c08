/* One table of a profiler's file, read row by row. profile.c feeds it the rows. */
#pragma once

#include "base/error.h"
#include "measure/gpu/layout.h"
#include "measure/gpu/shares.h"
#include "model/gpu.h"

/** The decimal marks that a file shows. It is searched once, when a number such as 1,234 needs it.
 */
struct mark_evidence {
    struct slice text;
    bool is_known;
    unsigned marks;
};

struct sheet {
    struct header_row header;
    char delimiter;
    struct mark_evidence *evidence;
    int unit;                /**< As decimal_time_unit() gives it; -1 until it is known. */
    bool has_units_in_cells; /**< As in "7.980 ms". */
    struct gpu_tally tally;
    size_t rows;
    size_t narrowest; /**< The fewest cells that a row has filled. */
    struct shares shares;
    bool has_other_than_api;
    int finest_stamp; /**< The least exponent among its timestamps. */

    /* Where a launch has several rows. */
    struct table launches;
    size_t untimed;
    struct buffer key;
};

/** `row` is the header. Destroy the sheet even if this fails. Errors give the cause alone. */
bool sheet_open(struct sheet *sheet, struct arena *arena, const struct header_row *header,
                const struct csv_row *row, char delimiter, struct mark_evidence *evidence,
                struct error *err);

/** Whether `row` has the shape of the table's rows. */
bool sheet_fits(const struct sheet *sheet, const struct csv_row *row);

/** Adds a row that fits. */
bool sheet_add(struct sheet *sheet, const struct csv_row *row, struct error *err);

/** Checks that the table is whole. Sets `doubt` if there is something to warn of. */
bool sheet_check(const struct sheet *sheet, const char **doubt, struct error *err);

void sheet_destroy(struct sheet *sheet);
