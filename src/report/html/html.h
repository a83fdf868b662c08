/* The HTML report: the files of report/page, with the run inside them as JSON. */
#pragma once

#include "report/document.h"
#include "report/html/past.h"

/** Open the document and set `past.store` first. A zeroed one can be closed. */
struct html {
    struct document document;
    struct html_past past;
    const char *verdict; /**< If set, it takes the place of the run's own. */
    struct buffer json;  /**< What is yet to be made fit for the page. */
    string_list notes;
    uint64_t long_output; /**< How much failures have taken of what they may have together. */
};

struct listener html_listener(struct html *html);

void html_close(struct html *html);
