/* A header suite: files that one tool is run on, each with a header that says how. These functions
 * are its row in formats.c. */
#pragma once

#include "suites/draft.h"
#include "suites/reader.h"

/** Any path does, if a tool is given. */
bool header_suite_fits(struct arena *arena, const char *path, const struct reader_options *options);

bool header_suite_read(struct catalog *catalog, struct suite *suite,
                       const struct reader_options *options, struct error *err);

/** Writes a tare.suite for each top folder among `files`; as comments, if no tool is known. */
bool header_draft(struct draft *draft, string_list files, struct error *err);
