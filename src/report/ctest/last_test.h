/* Testing/Temporary/LastTest.log: each attempt's command, output and time. files.c calls it. */
#pragma once

#include "report/ctest/entry.h"
#include "report/destination.h"

#include <time.h>

struct last_test {
    const struct ctest_plan *plan;
    struct destination file;
    struct buffer pending;
    time_t minute; /**< The one that `date` was made for. */
    char date[48];
};

bool last_test_open(struct last_test *log, struct arena *arena, const struct ctest_plan *plan,
                    const char *path, struct error *err);

bool last_test_add(struct last_test *log, const struct ctest_entry *entry, struct error *err);

/** Puts it in the place of the earlier one. */
bool last_test_finish(struct last_test *log, struct error *err);

/** A zeroed one can be closed. */
void last_test_close(struct last_test *log);
