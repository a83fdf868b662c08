/* A bench as Markdown, for a pull request. */
#pragma once

#include "report/bench_digest.h"
#include "report/document.h"

/** Open the document first. A zeroed one can be closed. */
struct markdown {
    struct document document;
    struct bench_digest digest;
};

/** Finishes `digest`, which has seen the whole of `run`, and appends the report. */
void markdown_write(struct buffer *out, struct bench_digest *digest, const struct run *run);

/** Only for the stream of a bench. */
struct listener markdown_listener(struct markdown *markdown);

void markdown_close(struct markdown *markdown);
