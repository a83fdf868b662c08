/* The programs of benchmarks in the two sides of one test: has each write its record, and reads
 * that. trial.c calls it. */
#pragma once

#include "drivers/bench/pairing.h"
#include "measure/benchmarks/benchmarks.h"
#include "model/result.h"

struct benchmark_program {
    const struct benchmark_framework *framework; /**< NULL if the test runs none. */
    size_t step;
    const char *record; /**< The absolute path of the file that it is to write. */
};

/** The last that the test runs. With `forced`, its last command is taken to be of that framework,
 *  whatever it looks like. Pushes a line to `notes` if it runs several. */
struct benchmark_program program_find(struct arena *arena, const struct test *test,
                                      const struct benchmark_framework *forced, const char *record,
                                      string_list *notes);

/** Changes the test, which must be the caller's own copy. With `selectors`, it may leave out the
 *  other benchmarks. */
void program_prepare(const struct benchmark_program *program, struct arena *arena,
                     string_list selectors, struct test *test);

/** Reads the record, and removes it. If `result` has no output, as with Catch2, whose record takes
 *  its place, it gets the end of the record. */
bool program_read(const struct benchmark_program *program, struct arena *arena,
                  struct result *result, benchmark_list *benchmarks, struct error *err);
