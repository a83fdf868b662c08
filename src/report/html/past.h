/* What the HTML report says of earlier runs: the one that it compares with, and each test's past.
 */
#pragma once

#include "base/buffer.h"
#include "store/recording.h"

struct html_past {
    const char *store;
    const struct recording *old; /**< Of `tare compare`. If NULL, a run is looked for. */
    /** Of a live run: its baseline, whose file may since have been replaced by its own report. */
    const struct recording *baseline;
    struct arena arena;
    LIST(struct html_outcome) outcomes; /**< By position. */
};

void html_past_observe(struct html_past *past, const struct event *event);

/** Appends the members "reference" and "history". What cannot be read is named there, since a
 *  report without its past is still worth having. */
void html_past_write(struct html_past *past, const struct run *run, struct buffer *json);

void html_past_destroy(struct html_past *past);
