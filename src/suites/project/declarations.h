/* The tests and suites of a project file, before they have a build folder and a catalog. tare.test
 * and tare.suite fill them in, and tests.c adds them to a catalog. */
#pragma once

#include "suites/reader.h"

struct declared_test {
    struct test test;  /**< With no steps yet. Its attachments' paths are as written. */
    struct step step;  /**< Its folder is as written, or NULL. */
    const char *place; /**< "tare.lua:12" */
    string_list depends;
    string_list after;
};

struct declared_suite {
    const char *path; /**< As written. */
    const char *prefix;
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
