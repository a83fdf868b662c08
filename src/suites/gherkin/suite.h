/* A feature file, or a folder that holds some, as a suite: its row in formats.c. */
#pragma once

#include "suites/draft.h"
#include "suites/reader.h"

bool gherkin_suite_fits(struct arena *arena, const char *path,
                        const struct reader_options *options);

/** If files cannot be parsed, each error goes to the catalog's `errors`, and `err` counts them. */
bool gherkin_suite_read(struct catalog *catalog, struct suite *suite,
                        const struct reader_options *options, struct step_source *steps,
                        struct error *err);

/** Refuses -D and --steps if there is no scenario. */
bool gherkin_check_flags(const struct catalog *catalog, const struct reader_options *options,
                         struct error *err);

/** Writes a tare.suite for each top folder or file among the feature `files`. */
bool gherkin_draft(struct draft *draft, string_list files, struct error *err);
