/* A bench as Markdown, for the Markdown report and for GitHub's summary of a job. */
#pragma once

#include "base/buffer.h"
#include "report/bench_digest.h"

/** Finishes `digest`, which has seen the whole of `run`, and appends the text. */
void bench_markdown(struct buffer *out, struct bench_digest *digest, const struct run *run);
