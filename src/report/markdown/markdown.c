/* The Markdown report: a bench's table, for a pull request. */
#include "report/markdown.h"
#include "report/report.h"

static bool handle(void *state, const struct event *event, struct error *err) {
    struct report *report = state;
    if (event->kind != EVENT_RUN_FINISHED) {
        return true;
    }
    markdown_bench(&report->document.text, &report->context->digest, event->run);
    return document_finish(&report->document, "", err);
}

const struct report_kind MARKDOWN_REPORT = {
    .flags = "--markdown",
    .help = "write a bench's table for a pull request to F",
    .scope = REPORT_OF_BENCH,
    .size = sizeof(struct report),
    .handle = handle,
};
