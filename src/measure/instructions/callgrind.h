/* Sums the files that valgrind's callgrind writes, with names and lines in full. The keeper calls
 * it once a counted test has ended. */
#pragma once

#include "base/error.h"
#include "base/table.h"
#include "model/instructions.h"

/** The line that ends a whole file. It is all that one needs. */
#define CALLGRIND_TOTALS "totals: "

/** Start with the first two members set. */
struct callgrind_tally {
    struct arena *arena;
    bool names_functions;
    uint64_t total;
    LIST(struct callgrind_function *) functions;
    struct table by_key;
};

/** Adds one file. Fails, with the line, if it is malformed or cut short. */
bool callgrind_add(struct callgrind_tally *tally, struct slice text, struct error *err);

/** The sums, in the tally's arena. It destroys the tally. */
struct instruction_count callgrind_finish(struct callgrind_tally *tally);
