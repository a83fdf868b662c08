/* How often each line, function and branch of a project's sources ran. `tare ci` counts them, and
 * the store keeps and merges the counts. */
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "model/stage.h"

#include <stdint.h>

enum {
    COVERAGE_NO_CODE = -1,
    COVERAGE_THROW = -2, /**< A branch that only an exception takes, which is not counted. */
    /* Only a #line directive gets further, and each line costs memory. */
    COVERAGE_MOST_LINES = 10 * 1000 * 1000,
    COVERAGE_MOST_BRANCHES = 1000, /**< Of a line. */
    COVERAGE_LARGEST_SOURCE = 256 << 20,
};

typedef LIST(int64_t) count_list;

struct coverage_function {
    const char *name;
    size_t line; /**< From 0. */
    int64_t calls;
};

struct coverage_file {
    const char *path;          /**< Below the source folder. */
    string_list source;        /**< Its lines, as valid UTF-8; none if it could not be read. */
    count_list counts;         /**< By line, from 0. Lines past its end have no code. */
    LIST(count_list) branches; /**< By line, and then by gcov's number; negative for none. */
    LIST(struct coverage_function *) functions;
    const char *changed_since; /**< The baseline's commit, if git knew it. */
    index_list changed;        /**< The lines that are new since then, from 0. */
};

/** Start with it zeroed. */
struct coverage {
    struct arena arena;
    LIST(struct coverage_file *) files;
    struct table by_path;
    struct table functions; /**< By path and name. */
};

/** The file with that path, which is added if it is new. */
struct coverage_file *coverage_file(struct coverage *coverage, const char *path);

/** Adds `count` to a line, from 0, which so has code. */
void coverage_add(struct coverage *coverage, struct coverage_file *file, size_t line,
                  int64_t count);

/** The same for a branch. Once it was COVERAGE_THROW, it stays that. */
void coverage_add_branch(struct coverage *coverage, struct coverage_file *file, size_t line,
                         size_t number, int64_t count);

/** Adds the calls to those of the file's function of that name, which is copied if it is new. */
void coverage_add_function(struct coverage *coverage, struct coverage_file *file,
                           struct coverage_function function);

/** How many branches were taken at least `times` times. */
size_t coverage_branches(const struct coverage_file *file, int64_t times);

/** How many of its lines ran at least `times` times; with 0, how many have code. */
size_t coverage_lines(const struct coverage_file *file, int64_t times);

/** Its row in a stage's table, which lives in `arena`. */
struct covered_file coverage_row(struct arena *arena, const struct coverage_file *file);

/** Puts the files in the order of their paths. */
void coverage_sort(struct coverage *coverage);

void coverage_destroy(struct coverage *coverage);
