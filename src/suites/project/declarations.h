/* The tests and suites of a project file, before they have a build folder and a catalog. tare.test
 * and tare.suite fill them in, and tests.c adds them to a catalog. */
#pragma once

#include "measure/frameworks/framework.h"
#include "suites/reader.h"

/** A test that is to be opened into its cases. */
struct opening {
    const char *name;
    const struct framework *framework;
};

struct declared_test {
    struct test test;  /**< With no steps yet. Its attachments' paths are as written. */
    struct step step;  /**< Its folder is as written, or NULL. */
    const char *place; /**< "tare.lua:12" */
    string_list depends;
    string_list after;
    const struct framework *cases; /**< If set, it is opened into them. */
};

struct declared_suite {
    const char *path; /**< As written. */
    const char *prefix;
    bool is_batched;
    value_patterns values;
    LIST(struct opening) openings;
    const char *place;
    struct reader_options options; /**< Only those that the file gives; `tool` is as written. */
};

struct declarations {
    LIST(const struct declared_test *) tests;
    LIST(struct declared_suite) suites;
};

/* Fixtures that only --generate names. */
#define GENERATED_FIXTURE "tare:generated" /**< Marks each test that it wrote. */
#define DEPENDENCY_FIXTURE "tare:depends:" /**< With a number: stands for a test's `depends`. */
