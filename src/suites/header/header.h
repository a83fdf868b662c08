/* The first lines of a file that say how to run it and what must come of it. suite.c reads
 * them for each test, and `tare init` looks for them. */
#pragma once

#include "model/test.h"

struct header {
    string_list arguments;
    struct expectation expect;
    bool names_code; /**< It gives its exit code by name. */
    size_t
        indented_line; /**< The line that ends it, if but for its indent it is a pattern; or 0. */
};

/** Reads the header of the test at the absolute `path`; `shown` is what errors call the file.
 *  `code_names` are the names that it may give exit codes, by index. The result lives in `arena`.
 * Returns false and fills `err` (file, line, cause) if it cannot. */
bool header_read(struct arena *arena, const char *path, const char *shown, string_list code_names,
                 struct header *out, struct error *err);

/** Whether the file looks like a test. Stricter than header_read(), which takes "# pass the mesh
 * on"; and laxer, since a tool may have codes of its own, and a header with a mistake is still a
 * test. */
bool header_is_in_file(const char *path);

/** GPUVerify's names for exit codes, by index. */
string_list header_code_names(void);
