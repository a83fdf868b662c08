/* One libFuzzer program for every parser; $TARE_PARSER says which. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/slice.h"

#include <stdint.h>
#include <stdlib.h>

/** The file that holds the whole input. See outside.c. */
#define FUZZ_FILE "/input"

/** Ends the fuzzer with a report, unless the condition holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

struct input {
    struct slice bytes; /**< No NUL follows them, so that a step too far is caught. */
    const char *text;   /**< The same as a string. */
    struct arena *arena;
    struct error *err;
};

typedef void fuzz_target(const struct input *input);

/** Makes the input all that the files and the programs outside hold. With NULL there are none. */
void outside_set(const struct input *input);

/* fuzz_words.c */
fuzz_target fuzz_cmake_regex, fuzz_python_regex, fuzz_shell, fuzz_tags, fuzz_text, fuzz_values,
    fuzz_options, fuzz_launcher;
/* fuzz_suites.c */
fuzz_target fuzz_header, fuzz_cmake_syntax, fuzz_ctest, fuzz_presets, fuzz_cache,
    fuzz_resource_file, fuzz_resource_groups, fuzz_test_list, fuzz_costs;
/* fuzz_output.c */
fuzz_target fuzz_diagnostics, fuzz_findings, fuzz_gcov, fuzz_printed, fuzz_gpu_listings, fuzz_git;
/* fuzz_messages.c */
fuzz_target fuzz_cdash_config, fuzz_callgrind, fuzz_cdash_answer, fuzz_stored_coverage,
    fuzz_journal, fuzz_slurm_lines, fuzz_slurm_greetings;
/* Each in a file of its name. */
fuzz_target fuzz_benchmarks, fuzz_bisect_journal, fuzz_frameworks, fuzz_gherkin, fuzz_profiles,
    fuzz_runs;
