/* What profilers print between their tables: what is to come, and what went wrong. profile.c gives
 * it those lines. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/slice.h"

/** Zeroed, it has read nothing. */
struct remarks {
    size_t promised;     /**< The line that announced a table of GPU time which has yet to come. */
    bool off_the_gpu;    /**< The tables that follow time API calls, or repeat earlier rows. */
    struct slice report; /**< nsys's name for the next table. */
    size_t processes;    /**< That nvprof began to profile. */
    size_t results;      /**< That it gave. */
    const char *doubt;   /**< Something to warn of, in the last line. */
};

/** Whether `line` is a profiler's remark. */
bool remarks_match(struct slice line);

/** Whether the last line of a file is only the start of nsys's announcement of a table. */
bool remarks_is_cut(struct slice line);

/** Takes note of one. Fails if it tells of a failure or of lost records. */
bool remarks_read(struct remarks *remarks, struct slice line, size_t number, struct error *err);

/** Checks, at the end of the file, that all that was announced has come. */
bool remarks_check(const struct remarks *remarks, struct error *err);
