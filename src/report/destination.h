/* Where a report or a command's JSON goes: a file, which is replaced in one step, or a stream,
 * which is written to. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/slice.h"

struct destination {
    const char *name;   /**< As the user gave it. */
    const char *target; /**< The file, after symbolic links; NULL for a stream. */
    const char *draft;  /**< The new file that takes its place; NULL to write in place. */
    int fd;             /**< -1 until it is open. */
    bool is_standard_output;
};

/** Finds out now whatever can be known of whether `name` can be written, and leaves an existing
 *  file as it is. "-" is standard output. */
bool destination_prepare(struct destination *destination, struct arena *arena, const char *name,
                         struct error *err);

bool destination_write(struct destination *destination, struct slice bytes, struct error *err);

/** Completes the report. */
bool destination_commit(struct destination *destination, struct error *err);

/** Drops a report that was not completed. Does nothing to a zeroed destination. */
void destination_close(struct destination *destination);
