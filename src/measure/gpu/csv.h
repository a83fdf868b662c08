/* Splits lines of CSV into cells. profile.c calls it for each line of a profiler's file. */
#pragma once

#include "base/buffer.h"

/** A zeroed row is ready for use, and can be used again. */
struct csv_row {
    size_t count;   /**< Cells, with any empty ones at the end. */
    size_t filled;  /**< Cells up to the last one that is not empty. */
    bool is_broken; /**< A quote is never closed, text follows one, or it holds a NUL. */
    struct buffer text;
    struct buffer offsets;
};

/** Splits the record that starts `text`, and returns its length without the line end. Blanks around
 *  cells are dropped. A record that is one quoted cell, as a spreadsheet saves a line that it did
 *  not split, is split again. */
size_t csv_split(struct csv_row *row, struct slice text, char delimiter);

/** A cell that the row lacks is empty. */
const char *csv_cell(const struct csv_row *row, size_t index);

/** Makes one cell of that at `index` and the `extra` after it, if they are a C++ name that was
 * split at the commas within its brackets. */
void csv_rejoin_name(struct csv_row *row, size_t index, size_t extra);

void csv_destroy(struct csv_row *row);
