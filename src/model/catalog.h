/* Every suite and test that was read, before any is selected. The readers in suites/ fill it,
 * and plan/ selects from it. */
#pragma once

#include "base/table.h"
#include "model/dashboard_settings.h"
#include "model/ignored.h"
#include "model/instruments.h"
#include "model/test.h"

/** As a value in a device's visibility: its place among those that the test sees, from 0. */
#define DEVICE_PLACE "#"

struct device {
    const char *type;
    const char *id;
    /** Of a GPU that was found: its number among all of the machine's, or NULL if not known. */
    const char *number;
    unsigned slots;
    bool is_found; /**< It is a GPU of this machine, not an entry of a resource file. */
    /** The NAME=VALUE entries that show a test just this device; NAME alone removes a variable. For
     *  several devices, values that differ are joined with commas. */
    string_list visibility;
};

typedef LIST(struct device) device_list;

struct suite {
    const char *path;   /**< As the user gave it. */
    const char *prefix; /**< The NAME of NAME=PATH, or NULL. */
    const char *name;   /**< What reports call it. */
    const char *folder; /**< Absolute. */
    const char *source; /**< The folder that its tests were written in. */
    size_t index;
    size_t fixture_scope;    /**< Suites with the same one share their fixtures' names. */
    bool serial;             /**< Its tests run one at a time unless the user says otherwise. */
    double timeout;          /**< For tests that set none; 0 if the suite has no default. */
    unsigned most_load;      /**< As in `struct policy`, which it is the default for. */
    string_list environment; /**< Beneath each step's own. */
    step_list before;        /**< Run once before its tests, which do not run if one fails. */
    step_list after;         /**< Run once after them. */
    const char *resource_file;
    struct checker_settings checker;
};

/** A test named in a file. `id` is the line as written. */
struct listed_test {
    const char *id;
    const char *file;
    size_t line;
};

typedef LIST(struct listed_test) listed_tests;

/** How a test that is a Gherkin scenario was worded. */
struct wording {
    const char *name;
    string_list steps;
};

/** A zeroed catalog is empty. Its arena holds the suites, the tests and their strings. */
struct catalog {
    struct arena arena;
    LIST(struct suite *) suites;
    test_list tests;
    struct table by_id;
    struct table wordings; /**< By id. */
    struct dashboard_settings dashboard;
    bool needs_one_enabled; /**< A suite asks that disabled tests alone count as none. */
    ignored_list ignored;
    string_list warnings;
    string_list errors; /**< From a reader that failed, and had more than one thing to say. */
};

/** Adds `test`, with an id made of its suite's prefix and `id`. Fails if another has that id. */
bool catalog_add_test(struct catalog *catalog, struct test *test, const char *id,
                      struct error *err);

/** Takes out those tests, from the index `first` on, that are `unwanted`. */
void catalog_remove_tests(struct catalog *catalog, size_t first,
                          bool (*unwanted)(const struct test *test));

/** Takes a format and its values, as printf() does. */
#define catalog_warn(catalog, ...)                                                                 \
    strings_format(&(catalog)->arena, &(catalog)->warnings, __VA_ARGS__)

void catalog_destroy(struct catalog *catalog);
