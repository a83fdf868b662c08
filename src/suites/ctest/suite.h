/* A CTest build tree as a suite: its row in formats.c. A project reads its build folder with it. */
#pragma once

#include "base/buffer.h"
#include "suites/ctest/script.h"
#include "suites/reader.h"

/** Why a test is skipped under a checker. */
#define CTEST_NOT_FOR_MEMCHECK "CTEST_CUSTOM_MEMCHECK_IGNORE names it"

bool ctest_suite_fits(struct arena *arena, const char *path, const struct reader_options *options);

bool ctest_suite_read(struct catalog *catalog, struct suite *suite,
                      const struct reader_options *options, struct error *err);

/** Points at a build tree in or below `folder`, or says why there is none. */
void ctest_advise(struct arena *arena, const char *folder, struct buffer *message);
