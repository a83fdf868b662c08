/* The reader of each tool's lines, and what they share. Only findings.c calls them. */
#pragma once

#include "measure/checkers/findings.h"

void findings_read_sanitizer(struct findings *findings, const char *line);
void findings_read_valgrind(struct findings *findings, const char *line);
void findings_read_compute_sanitizer(struct findings *findings, const char *line);

void findings_count(struct findings *findings, const char *kind, size_t count);

/** Adds a line to `text`, which is the findings' text or their report, while there is room. */
void findings_keep(struct buffer *text, const char *line);

void findings_fail(struct findings *findings, const char *line);
