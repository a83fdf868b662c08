/* How often each line of a project's sources ran. `tare ci` counts the lines, and the store
 * keeps and merges the counts. */
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "model/stage.h"

#include <stdint.h>

enum {
    COVERAGE_NO_CODE = -1
};

struct coverage_file {
    const char *path;     /**< Below the source folder. */
    string_list source;   /**< Its lines, as valid UTF-8; none if it could not be read. */
    LIST(int64_t) counts; /**< By line, from 0. Lines past its end have no code. */
};

/** Start with it zeroed. */
struct coverage {
    struct arena arena;
    LIST(struct coverage_file *) files;
    struct table by_path;
};

/** The file with that path, which is added if it is new. */
struct coverage_file *coverage_file(struct coverage *coverage, const char *path);

/** Adds `count` to a line, from 0, which so has code. */
void coverage_add(struct coverage *coverage, struct coverage_file *file, size_t line,
                  int64_t count);

/** How many of its lines ran at least `times` times; with 0, how many have code. */
size_t coverage_lines(const struct coverage_file *file, int64_t times);

/** Its row in a stage's table, which lives in `arena`. */
struct covered_file coverage_row(struct arena *arena, const struct coverage_file *file);

/** Puts the files in the order of their paths. */
void coverage_sort(struct coverage *coverage);

void coverage_destroy(struct coverage *coverage);
