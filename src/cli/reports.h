/* The reports that a command line asks for. */
#pragma once

#include "cli/options/common.h"
#include "report/github/github.h"
#include "report/html/html.h"
#include "report/markdown/markdown.h"

/** A zeroed one can be closed. */
struct reports {
    struct terminal terminal;
    struct document json;
    struct document junit;
    struct html html;
    struct github github;
    struct markdown markdown;
};

/** Fails now if it can be known that a report cannot be written. */
bool reports_open(struct reports *reports, const struct common_settings *settings,
                  struct error *err);

void reports_listen(struct reports *reports, struct stream *stream);

/** The part of reports_listen() that `tare compare` shares: the page, and what GitHub gets. */
void reports_listen_for_browsers(struct reports *reports, struct stream *stream);

/** Prints the problems of a finished stream, and returns the exit code for it. */
int reports_conclude(const struct stream *stream);

void reports_close(struct reports *reports);
