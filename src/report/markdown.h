/* The Markdown that the --markdown report and GitHub's summary of a job have in common. */
#pragma once

#include "base/buffer.h"
#include "report/digest.h"

/** Appends all that there is to say of a bench that has finished. */
void markdown_bench(struct buffer *out, const struct digest *digest, const struct run *run);

/** Ends a list of `count` items, of which `shown` at most were written. */
void markdown_rest(struct buffer *out, size_t count, size_t shown);
