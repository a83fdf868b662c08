/* Why a test did not pass, as data. Whoever settles a result gives it a cause, and the sentence in
 * its `reason` is made from that here. Code that decides something asks the cause, never the
 * sentence. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/** cause.c has each kind's name in JSON, and its sentence. */
enum cause_kind {
    CAUSE_NONE, /**< A plain pass, or a result from a run that was stored without causes. */

    /* What the program did. */
    CAUSE_EXIT_CODE,
    CAUSE_SIGNAL,
    CAUSE_UNEXPECTED_PASS,
    CAUSE_TIME_LIMIT,
    CAUSE_OUTPUT_LIMIT,
    CAUSE_SKIP_CODE,

    /* The subject is the pattern, or all the patterns, that decided. */
    CAUSE_SKIP_PATTERN,
    CAUSE_FAIL_PATTERN,
    CAUSE_PASS_PATTERN,
    CAUSE_REQUIRED_PATTERN,
    CAUSE_RUNAWAY_PATTERN,

    /* What it cost, and what a tool saw. */
    CAUSE_BUDGET,     /**< The subject names every budget that was missed. */
    CAUSE_UNMEASURED, /**< A value that had to be measured was not. */
    CAUSE_SLOWER,     /**< In a bench. */
    CAUSE_FINDING,    /**< The subject names the kinds of defect. */
    CAUSE_CHECKER_FAILED,
    CAUSE_CHECKER_UNFINISHED,
    CAUSE_PROFILER_FAILED,

    /* It was not started. */
    CAUSE_FIXTURE, /**< The subject is the fixture. */
    CAUSE_DEPENDENCY,
    CAUSE_SKIPPED,      /**< Its suite or a flag says so. */
    CAUSE_INVALID,      /**< Its suite describes it wrongly. */
    CAUSE_UNAVAILABLE,  /**< The machine lacks what it needs. */
    CAUSE_NO_PROGRAM,   /**< The subject is the program that was not found. */
    CAUSE_CANNOT_START, /**< A folder, file or launcher is missing, or the system refused. */
    CAUSE_RANK_UNSTARTED,
    CAUSE_LAUNCHER_FAILED,

    /* What became of the run around it. */
    CAUSE_SYSTEM,  /**< A file, pipe or process that tare needed for it failed. */
    CAUSE_NO_ROOM, /**< The disk was full when tare wrote for it. That ends the run. */
    CAUSE_STOPPED, /**< The run ended before its turn. */
    CAUSE_INTERRUPTED,
    CAUSE_KEEPER_KILLED,
    CAUSE_NODE_LOST,
    CAUSE_WORKERS_LOST,
    CAUSE_RETRIED, /**< It is flaky; `actual` is the attempt that passed. */
    CAUSE_KINDS,
};

/** Any string may be NULL. Where a kind has no sentence of its own, the subject is the message. */
struct cause {
    /* What tells one failure from another. */
    enum cause_kind kind;
    const char *subject;
    const char *test; /**< The test where it began, if that is another. */
    unsigned step;    /**< Which of the test's programs, from 1; 0 if it is about none. */

    /* What else the sentence needs. It may differ between two runs of the same failure. */
    const char *origin; /**< The line of the suite that decided; see `struct step`. */
    const char *tool;   /**< The checker. */
    const char *needed; /**< Its own setup or dependency that did not succeed. */
    const char *actual;
    const char *expected;
    const char *remark; /**< Ends the sentence: ", in run 2 of 5". */
};

/** NULL for CAUSE_NONE. */
const char *cause_kind_name(enum cause_kind kind);

/** The sentence for people, in `arena`; NULL for CAUSE_NONE. */
const char *cause_sentence(struct arena *arena, const struct cause *cause);

/** Whether both are the same failure, perhaps with other figures or in another checkout. */
bool cause_is_same(const struct cause *one, const struct cause *other);

/** A cause whose sentence is `message`, which is copied. */
struct cause cause_of_message(struct arena *arena, enum cause_kind kind, const char *message);

/** Adds `remark` to the end of the sentence. */
void cause_add_remark(struct arena *arena, struct cause *cause, const char *remark);

/** A copy whose strings are valid UTF-8 and live in `arena`. */
struct cause cause_copy(struct arena *arena, struct cause cause);
