/* What the readers of the kinds of suite have in common. */
#pragma once

#include "model/catalog.h"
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

    /* CTest trees. */
    const char *configuration;

    /* Gherkin. */
    string_list step_files;
    string_list userdata;  /**< NAME=VALUE or NAME, from -D. */
    const char *languages; /**< Cucumber's file of them; NULL to look for it. */
    struct steps *steps;   /**< Those of the project that names the suite, or NULL. */
};

/** Reads the suite at `path` into the catalog, with the reader that fits it. `prefix` may be NULL.
 *  A suite with no tests is an error, unless the options allow it. */
bool reader_read_suite(struct catalog *catalog, const char *path, const char *prefix,
                       const struct reader_options *options, struct error *err);

bool header_suite_read(struct catalog *catalog, struct suite *suite,
                       const struct reader_options *options, struct error *err);

/** Whether `path` is a feature file, or a folder that holds some. */
bool gherkin_suite_fits(const char *path);

/** If files cannot be parsed, each error goes to the catalog's `errors`, and `err` counts them. */
bool gherkin_suite_read(struct catalog *catalog, struct suite *suite,
                        const struct reader_options *options, struct error *err);

bool ctest_suite_read(struct catalog *catalog, struct suite *suite,
                      const struct reader_options *options, struct error *err);
