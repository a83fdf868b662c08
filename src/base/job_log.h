/* Keeps users' text from giving commands to GitHub Actions, for all that writes to a job's log. It
 * takes as a command "::" at the start of a line, after any blanks, and "##[" anywhere. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/** Whether this is a job of GitHub Actions. */
bool job_log_is_read(void);

/** Whether `next`, appended to `out`, might start or complete the mark of a command. What came
 *  before `out` counts as the worst that it could be. */
bool job_log_would_command(const struct buffer *out, char next);

/** In such a job, spells those characters of `text` as \xNN. */
void job_log_disarm(struct buffer *text);
