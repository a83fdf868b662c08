/* The settings of a build, which a request gives and a project file may read and change. */
#pragma once

#include "base/list.h"
#include "model/instruments.h"

#include <stdint.h>

/** NULL, 0 and false mean that nobody has chosen. */
struct build_settings {
    const char *folder; /**< --build-dir */
    const char *type;
    const char *generator;
    const char *preset;
    const char *build_preset;
    const char *test_preset;
    const char *presets_file;
    const char *configuration; /**< A preset's or the cache's, where there is no `type`. */
    string_list cmake_words;   /**< CMake's own arguments for configuring, each as one word. */
    string_list targets;
    string_list build_words; /**< For the end of `cmake --build`. */
    bool cleans_first;
    bool fails_on_warning;
    double least_coverage; /**< In percent. */
    unsigned jobs;         /**< --build-jobs */
    bool coverage;
    string_list coverage_exclude; /**< In CMake's dialect, against absolute paths. */
    struct instrument_choice instruments;
    bool clang_tidy;
    bool lto;
    unsigned most_errors;
    unsigned most_warnings;
    bool generate;
    string_list userdata; /**< The -D before "--": tare.userdata. */

    /* For the dashboard. */
    const char *name;
    const char *site;
    const char *group;
    const char *cdash;
    const char *nightly_start;
    const char *token_file;
    uint64_t most_passed_output;
};
