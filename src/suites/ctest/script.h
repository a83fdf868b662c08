/* Evaluates CTest's files, by either of two routes that give the same calls. suite.c calls it.
 *
 * script.c reads what CMake generates, and no more. For anything else, handover.c has ctest
 * evaluate the files and record the calls. */
#pragma once

#include "process/pool/pool.h"

/** A call of add_test, set_tests_properties or set_directory_properties. */
struct ctest_call {
    const char *name;
    string_list arguments; /**< Valid during the callback only. */
    const char *folder;    /**< Whose CTestTestfile.cmake is being read; lives in the arena. */
};

struct ctest_script {
    struct arena *arena;
    const char *folder;        /**< The top of the tree; absolute. */
    const char *file;          /**< Where to start: a file in that folder. */
    const char *configuration; /**< "" for none. */
    bool (*on_call)(void *context, const struct ctest_call *call, struct error *err);
    void *context;
    string_list wanted; /**< The variables to report. They start out empty. */

    /* What comes of it, in the arena. */
    string_list values;       /**< Of the wanted variables, in their order. */
    string_list *environment; /**< The files see these changes to it, and may add their own. */
    bool beyond;              /**< The failure was only that the direct route cannot read this. */
};

bool ctest_script_read(struct ctest_script *script, struct error *err);

bool ctest_script_hand_over(struct ctest_script *script, struct pool *pool, struct error *err);
