/* What a command line of ctest's asks for, beside what `struct request` has for every command.
 * cli/commands/ctest.c fills it in, and drivers/ctest/ sees it through. */
#pragma once

#include "base/list.h"
#include "model/dashboard_settings.h"

/** The version of ctest that tare stands in for. */
#define CTEST_VERSION "4.4.0"

enum ctest_action {
    CTEST_RUN_TESTS,
    CTEST_LIST_TESTS,
    CTEST_LIST_AS_JSON,
    CTEST_PRINT_LABELS,
};

enum ctest_no_tests {
    CTEST_NO_TESTS_SAID, /**< It is said, and is no error. */
    CTEST_NO_TESTS_ERROR,
    CTEST_NO_TESTS_IGNORED,
};

/** The ways to choose tests that only ctest has. NULL and "" are no filter. */
struct ctest_filter {
    const char *numbers; /**< -I: "START,END,STRIDE,NUMBER...", or a file that holds that. */
    bool is_union;
    const char *no_fixtures; /**< -FA, -FS and -FC: patterns for the names of fixtures. */
    const char *no_setups;
    const char *no_cleanups;
    const char *only_file; /**< Files of exact names. */
    const char *exclude_file;
};

/** What is printed. */
struct ctest_display {
    bool is_quiet;
    bool is_verbose;
    bool shows_failures; /**< Their output. */
    bool shows_progress; /**< On a terminal: one line in place of two for each test. */
    bool hides_labels;
    bool hides_subprojects;
    size_t name_width; /**< The least. */
    const char *log_file;
};

/** ctest as a client of CDash. */
struct ctest_client {
    bool is_on;          /**< There is a -D, -M, -T, -A or --extra-submit that asks for a step. */
    string_list kinds;   /**< Of -D: "Experimental", "NightlyTest". */
    string_list steps;   /**< Of -T, as typed. */
    const char *model;   /**< Of -M, as typed. */
    string_list defines; /**< Of -D: "NAME=VALUE" or "NAME:TYPE=VALUE". */
    string_list words;   /**< Its other flags with their values, such as --group and -A. */
    bool keeps_plain;    /**< --no-compress-output. */
};

struct ctest_options {
    enum ctest_action action;
    bool is_for_real_ctest; /**< It is a script, --build-and-test, or a page of CMake's manual. */
    bool wants_version;
    bool lists_presets;
    const char *preset;
    const char *presets_file;
    string_list words;     /**< The command line without tare's own flags. */
    string_list own_words; /**< Those, with the ones of TARE_OPTIONS. */
    string_list unused;    /**< Words that have no effect on this command line. */

    /** The build folder, as typed. The other paths start there, but for the log file's. */
    const char *folder;
    string_list environment; /**< A preset's NAME=VALUE entries. */
    string_list overwrites;  /**< KEY=VALUE entries in place of DartConfiguration.tcl's. */
    struct ctest_filter filter;
    bool reruns_failed;
    bool fails_over; /**< -F. */
    enum ctest_no_tests no_tests;
    bool has_open_jobs;    /**< -j with no number: a jobserver sets the limit, if there is one. */
    bool is_unattended;    /**< --interactive-debug-mode 0. */
    string_list arguments; /**< For every test, after its own. */

    struct ctest_display display;
    struct dashboard_settings dashboard;
    const char *junit_file;
    struct ctest_client client;
};
