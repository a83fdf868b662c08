/* The file of --output-junit, in ctest's form, which is not that of --junit. files.c calls it. */
#pragma once

#include "report/ctest/sheet.h"

struct ctest_junit {
    struct ctest_sheet sheet;
    size_t tests;
    size_t failures;
    size_t disabled;
    size_t skipped;
};

void ctest_junit_add(struct ctest_junit *junit, const struct ctest_entry *entry);

bool ctest_junit_finish(struct ctest_junit *junit, struct period period, struct error *err);
