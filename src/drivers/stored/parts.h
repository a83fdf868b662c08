/* The runs that a request names, read as one: several are the shards of one suite. For `tare show`
 * and `tare submit`. */
#pragma once

#include "drivers/driver.h"

/** Start with it zeroed, and destroy it whether or not it could be loaded. */
struct parts {
    LIST(struct recording) runs;
    struct recording merged;
};

/** Reads each RUN in `words`, or else `usual`, with its output. */
bool parts_load(struct parts *parts, struct driver *driver, string_list words, const char *usual,
                struct error *err);

void parts_destroy(struct parts *parts);
