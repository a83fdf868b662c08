/* The choice of tools that watch every test of a run: sanitizers, memory checkers and
 * gperftools. The request holds it, and each job takes it to a keeper. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/** What a suite asks of the chosen checkers. */
struct checker_settings {
    const char *program;           /**< The memory checker's path; NULL for the one in PATH. */
    string_list options;           /**< For that program. */
    string_list sanitizer_options; /**< Such as ASAN_OPTIONS=a=1:b=2, to go after the test's own. */
    bool only_counts; /**< As in ctest's memcheck step, a defect by itself fails no test. */
};

/** Each is NULL if it is not in use. The names are those of the command line. */
struct instrument_choice {
    const char *sanitizer; /**< What the programs were built with: "thread", "address,undefined". */
    const char *memcheck;  /**< "valgrind" or "compute-sanitizer". */
    const char *profile;   /**< "cpu" or "heap". */
    const char *counter;   /**< Of instructions, in a bench; see model/instructions.h. */
    bool names_functions;  /**< That count is kept for each function too. */
    struct checker_settings settings; /**< In a job: those of its test's suite. */
};

/** Whether there is a sanitizer or a memory checker. */
bool instruments_have_checker(const struct instrument_choice *choice);

bool instruments_in_use(const struct instrument_choice *choice);

/** Adds the sanitizers that `names` has, between commas, to those of `*sanitizers`, which may be
 *  NULL. It fails if no program can hold them all. */
bool instruments_add_sanitizers(struct arena *arena, const char **sanitizers, const char *names,
                                struct error *err);

/* The choices, each list ended by NULL. */
extern const char *const INSTRUMENT_MEMCHECKS[];
extern const char *const INSTRUMENT_PROFILES[];
