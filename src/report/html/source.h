/* The data of the HTML report's source view: the project's files with their counts, what has
 * changed in them, and the checkers' findings. */
#pragma once

#include "report/html/findings.h"

/** Appends the member "source". `old` is the run that the page compares with, or NULL. */
void html_source_write(struct html_findings *findings, const struct run *run, const struct run *old,
                       struct buffer *json);
