/* Evaluates CTest's files, by either of two routes that give the same calls. suite.c and settings.c
 * call it.
 *
 * script.c reads what CMake generates, and no more. For anything else, handover.c has ctest
 * evaluate the files and record the calls. */
#pragma once

#include "base/buffer.h"
#include "model/ignored.h"
#include "process/pool/pool.h"

#define CTEST_TESTFILE "CTestTestfile.cmake"

/** A call of add_test, set_tests_properties or set_directory_properties. discover_tests() comes as
 *  calls of those; only if it found no test does it come as itself, with its command. */
struct ctest_call {
    const char *name;
    string_list arguments; /**< Valid during the callback only, like `file`. */
    const char *folder;    /**< Whose CTestTestfile.cmake is being read; lives in the arena. */
    const char *file;      /**< Where it stands; NULL if that is not known. */
    size_t line;
};

struct ctest_variable {
    const char *name;
    const char *value;
};

struct ctest_script {
    struct arena *arena;
    struct pool *pool;
    const char *folder;        /**< The top of the tree; absolute. */
    const char *file;          /**< Where to start: a file in that folder. */
    const char *configuration; /**< "" for none. */
    /* Both or neither. The second says that the calls so far do not count, and will come again. */
    bool (*on_call)(void *context, const struct ctest_call *call, struct error *err);
    void (*on_restart)(void *context);
    void *context;

    /* What comes of it, in the arena. */
    LIST(struct ctest_variable) variables; /**< The CTEST_* ones that the files set. */
    string_list *environment; /**< The files see these changes to it, and may add their own. */
    ignored_list ignored;
    bool beyond; /**< The failure was only that the direct route cannot read this. */
};

/** Reads directly if it can, and else starts again through ctest. */
bool ctest_script_evaluate(struct ctest_script *script, struct error *err);

/* Between the two routes. */

bool ctest_script_hand_over(struct ctest_script *script, struct error *err);

/** For subdirs() at `place`: sets `path` to the test file of `folder`, or to NULL if it has none.
 *  Fails if it may have one that cannot be read, which ctest passes over. */
bool ctest_script_enter(struct ctest_script *script, const char *folder, const char *place,
                        const char **path, struct error *err);

/** Adds a variable to the script's, if it is one of those. */
void ctest_script_report(struct ctest_script *script, const char *name, const char *value);
