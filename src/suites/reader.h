/* Reads a suite of any format into a catalog. The drivers call it for each PATH, and a project file
 * for each tare.suite. */
#pragma once

#include "model/catalog.h"
#include "model/ctest_options.h"
#include "process/pool/pool.h"

struct reader_options {
    struct pool *pool;       /**< For helper programs. */
    string_list environment; /**< Beneath the suite's own. */

    bool may_be_empty; /**< For header suites and CTest trees. */
    /* Header suites. */
    const char *tool;
    const char *interpreter; /**< If set, the path of what runs the tool. */
    string_list tool_arguments;
    const char *match;
    string_list named_files; /**< Below the suite; each is a test whatever `match` says. */
    bool only_named;         /**< No others are looked for, and those may lie anywhere. */
    string_list code_names;  /**< For exit codes, by index, "" for none; instead of GPUVerify's. */

    /* Project files. `build` and `project` must be set, unless `includer` or `tool` is. */
    const struct build_settings *build;
    /** Where to note the first project that is read, or the one whose help was asked for. */
    const struct project **project;
    string_list project_words;              /**< Those after "--". */
    bool names_build;                       /**< Run the probes for a build name and a compiler. */
    const struct project_reading *includer; /**< The project whose tare.suite this is, or NULL. */

    /* CTest trees. */
    const char *configuration;
    const struct ctest_options *as_ctest; /**< In `tare ctest`, which reads no other format. */
    bool keeps_declarations;              /**< Each test gets its `declaration`. */

    /* Gherkin. */
    string_list step_files;
    string_list userdata;      /**< NAME=VALUE or NAME, from -D. */
    const char *languages;     /**< Cucumber's file of them; NULL to look for it. */
    struct step_source *steps; /**< Those of the project that names the suite, or NULL. */
};

/** Adds a suite with no tests yet. `prefix` may be NULL. The strings must outlive the catalog. */
struct suite *reader_add_suite(struct catalog *catalog, const char *path, const char *prefix);

/** Reads the suite at `path` into the catalog, with the reader that fits it. `prefix` may be NULL.
 *  A suite with no tests is an error, unless the options allow it. */
bool reader_read_suite(struct catalog *catalog, const char *path, const char *prefix,
                       const struct reader_options *options, struct error *err);

/** Call it when all suites are read. Fails if a flag was given for a format that none of them has.
 */
bool reader_check_flags(const struct catalog *catalog, const struct reader_options *options,
                        struct error *err);
