/* What the columns of CDash's database hold. It drops a whole file for one value that does not fit,
 * and a server with a queue has by then answered OK. For the writers of the parts. */
#pragma once

#include "base/arena.h"

enum {
    COLUMN_NAME = 255, /**< Also of labels, paths and most other short texts. */
    COLUMN_TYPE = 70,  /**< Of a measurement. */
    COLUMN_CHECKER = 60,
    COLUMN_REVISION = 60,
    COLUMN_CHANGE_ID = 40,
    COLUMN_COUNT = 32767, /**< Of a build's errors, changed files, or tests of one status. */
};

/** `text` itself if it is NULL or has `width` bytes at most once it is escaped. Otherwise its start
 *  and a digest of the whole, so that texts that differ stay apart. */
const char *column_fit(struct arena *arena, const char *text, size_t width);
