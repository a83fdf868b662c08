/* The words and variables that start a program under a sanitizer, a memory checker or
 * gperftools. launch.c adds them, and the drivers check beforehand that the tools are there. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "model/instruments.h"

/* How the names of the files start that each tool writes. */
#define INSTRUMENTS_SANITIZER_LOG "sanitizer"
#define INSTRUMENTS_MEMCHECK_LOG "memcheck"
#define INSTRUMENTS_PROFILE_LOG "profile"

/** Fails if a tool of `choice` is missing, or if two of them cannot work together. */
bool instruments_check(const struct instrument_choice *choice, struct error *err);

struct instruments {
    string_list words;       /**< Go right in front of the program. */
    string_list environment; /**< Above the test's own. */
};

/** `changes` is what the test does to tare's environment. The tools write into the folder `logs`,
 *  and `step` keeps apart the files of a test's steps. If `is_wrapped`, something else starts the
 *  program, perhaps on another machine, so the variables travel among the words. */
struct instruments instruments_prepare(struct arena *arena, const struct instrument_choice *choice,
                                       string_list changes, const char *logs, size_t step,
                                       bool is_wrapped);

/** The path of gperftools' pprof, or NULL. */
const char *instruments_find_pprof(struct arena *arena);
