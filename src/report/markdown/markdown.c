/* The Markdown report: a bench's table, for a pull request. */
#include "report/bench_markdown.h"
#include "report/report.h"

struct markdown {
    struct report report;
    struct bench_digest digest;
};

static bool handle(void *state, const struct event *event, struct error *err) {
    struct markdown *markdown = state;
    bench_digest_observe(&markdown->digest, event);
    if (event->kind != EVENT_RUN_FINISHED) {
        return true;
    }
    bench_markdown(&markdown->report.document.text, &markdown->digest, event->run);
    return document_finish(&markdown->report.document, "", err);
}

static void close_report(void *state) {
    bench_digest_destroy(&((struct markdown *)state)->digest);
}

const struct report_kind MARKDOWN_REPORT = {
    .flags = "--markdown",
    .help = "write a bench's table for a pull request to F",
    .scope = REPORT_OF_BENCH,
    .size = sizeof(struct markdown),
    .handle = handle,
    .close = close_report,
};
