/* The judge: from what a step did, and what was expected of it, to a status and its cause. It is
 * pure. A keeper calls it after each program. */
#pragma once

#include "model/result.h"
#include "model/test.h"

enum ending {
    ENDING_EXITED,    /**< `code` is the exit code. */
    ENDING_SIGNALLED, /**< `code` is the signal. */
    ENDING_TIMED_OUT, /**< `limit` is the limit in seconds. */
    ENDING_FLOODED,   /**< It printed too much; `limit` is the limit in bytes. */
    ENDING_CANCELLED,
};

struct observation {
    enum ending ending;
    int code;
    double limit;
    /** Searches the step's output. It is called only where the answer matters. */
    enum regex_answer (*search)(void *context, const struct pattern *pattern);
    void *context;
};

struct verdict {
    enum status status;
    struct cause cause;    /**< Its origin is the pattern, exit code or budget that decided. */
    string_list unmatched; /**< Of the patterns that had to match. */
};

/** The cause's strings live in `arena`, or belong to `expect`. */
struct verdict judge_step(struct arena *arena, const struct expectation *expect,
                          const struct observation *seen);

/** The verdict on a pattern whose search gave up. */
struct verdict judge_runaway_pattern(const struct pattern *pattern);

/** A verdict whose cause is `message`, which is copied. */
struct verdict verdict_of_message(struct arena *arena, enum status status, enum cause_kind kind,
                                  const char *message);
