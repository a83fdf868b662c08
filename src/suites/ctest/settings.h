/* The files of settings at the top of a CMake build tree. For suite.c, the drivers and the CDash
 * report. */
#pragma once

#include "model/dashboard_settings.h"
#include "process/pool/pool.h"
#include "suites/ctest/support.h"

/** The rest of the first line of `file` that starts with `key`, trimmed; or NULL. */
const char *ctest_read_setting(struct arena *arena, const char *tree, const char *file,
                               const char *key);

/** The value of an entry of the tree's CMakeCache.txt, whatever its type; or NULL. */
const char *ctest_read_cache(struct arena *arena, const char *tree, const char *name);

/** The top of the build tree that the absolute `folder` is part of; NULL if it has no cache. */
const char *ctest_find_cache(struct arena *arena, const char *folder);

/** A variable of CTestCustom.cmake, or a key of DartConfiguration.tcl. */
struct ctest_setting {
    enum ctest_kind kind;
    const char *name;
    const char *value;
    const char *place;
};

/** A zeroed one has no settings. */
struct ctest_settings {
    struct arena *arena;
    const char *folder;
    LIST(struct ctest_setting) all;
    const char *configuration; /**< These two are what CTestCustom.cmake sees; both may be NULL. */
    string_list *environment;  /**< It may add its own changes. */
};

/** Reads both files of the tree in `folder`; a file that is not there has no settings. */
bool ctest_settings_read(struct arena *arena, struct pool *pool, const char *folder,
                         struct ctest_settings *settings, struct error *err);

/** The same for DartConfiguration.tcl alone, which runs no program. */
bool ctest_settings_read_keys(struct arena *arena, const char *folder,
                              struct ctest_settings *settings, struct error *err);

/** Puts the KEY=VALUE `entries` of --overwrite in the place of those keys. */
void ctest_settings_overwrite(struct ctest_settings *settings, string_list entries);

/** NULL if it is not set, empty, or a program that CMake did not find. */
const struct ctest_setting *ctest_settings_find(const struct ctest_settings *settings,
                                                const char *name);

/** The same, but its value. */
const char *ctest_settings_value(const struct ctest_settings *settings, const char *name);

/** The elements of that value, as a CMake list. */
string_list ctest_settings_list(const struct ctest_settings *settings, const char *name);

/** Adds those that bear on the `work` and are not honoured. */
void ctest_settings_note(const struct ctest_settings *settings, unsigned work,
                         ignored_list *ignored);

/** Adds one that cannot be honoured as it stands. */
void ctest_settings_ignore(const struct ctest_settings *settings, const char *name,
                           const char *reason, ignored_list *ignored);

struct dashboard_settings ctest_settings_dashboard(const struct ctest_settings *settings,
                                                   ignored_list *ignored);
