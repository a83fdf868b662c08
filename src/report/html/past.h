/* What the HTML report says of earlier runs: the one that it compares with, and the history of
 * each test. */
#pragma once

#include "report/html/findings.h"
#include "report/report.h"

struct html_past {
    struct arena arena;
    LIST(struct html_outcome) outcomes; /**< By position. */
    struct html_findings findings;
};

void html_past_observe(struct html_past *past, const struct event *event);

/** Appends the members "reference", "source", "history" and "drift". What cannot be read is named
 * there, since a report without its past is still worth having. */
void html_past_write(struct html_past *past, const struct report_context *context,
                     const struct run *run, struct buffer *json);
