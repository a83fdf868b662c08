/* A test as gvtester keeps it in its pickles: a GPUVerifyTestKernel. The gvtester driver
 * reads and writes them, and load.h reads them as a run. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/list.h"

/** Python's None, False and True. */
enum maybe {
    MAYBE_NONE,
    MAYBE_FALSE,
    MAYBE_TRUE,
};

/** gvtester's codes for what is no exit code of the tool. A signal N is -N. */
enum {
    KERNEL_TIMEOUT = 7,
    KERNEL_CONFIGURATION_ERROR = 9,
    KERNEL_REGEX_MISMATCH = 100,
};

struct kernel_pattern {
    const char *source;
    enum maybe matched;
};

struct kernel {
    const char *path;
    bool time_as_csv;
    int expected;
    string_list arguments;
    LIST(struct kernel_pattern) patterns;
    enum maybe passed; /**< None if it was not run; the codes below then mean nothing. */
    int returned;      /**< The tool's code, or KERNEL_REGEX_MISMATCH. */
    int tool_returned;
};

typedef LIST(struct kernel) kernel_list;

/** Reads a pickled list of kernels into `arena`. Nothing in the file is run. */
bool kernels_read(struct arena *arena, struct slice bytes, kernel_list *kernels, struct error *err);

/** Appends a pickle of protocol 2 that Python loads as the objects that gvtester would write. */
void kernels_write(kernel_list kernels, struct buffer *out);

/** The path from `prefix` on, with forward slashes; NULL if it does not hold the prefix. */
const char *kernel_canonical_path(struct arena *arena, const char *path, const char *prefix);
