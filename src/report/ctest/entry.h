/* One result as ctest's files tell it. files.c makes it, for the writers of those files. */
#pragma once

#include "base/buffer.h"
#include "report/ctest/plan.h"
#include "report/ctest/verdict.h"

struct ctest_entry {
    struct arena *scratch; /**< Lasts as long as the entry. */
    const struct test *test;
    const struct result *result;
    size_t number;
    struct ctest_verdict verdict;
    double start;           /**< Seconds since 1970. */
    bool was_started;       /**< If not, `message` stands for its output. */
    bool has_failed;        /**< Which, to ctest, one that was not run has not. */
    const char *message;    /**< "Unable to find executable: x". */
    const char *completion; /**< "Completed", "SKIP_RETURN_CODE=77", "Disabled". */
    const char *reason;     /**< What its patterns made of its output, or "". */
    const char *program;    /**< Its path, or "". */
};

/** `program` is left to the caller. */
struct ctest_entry ctest_entry_of(struct arena *scratch, const struct ctest_plan *plan,
                                  const struct result *result, double run_start);

/** Appends each of the test's arguments, in quotes, after a space. */
void ctest_entry_add_arguments(const struct ctest_entry *entry, struct buffer *out);
