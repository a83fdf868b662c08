/* Finds tests that would run the programs of another build than their own. */
#pragma once

#include "base/error.h"
#include "model/catalog.h"

/** Fails if one of `tests` names the folder that its tree was configured in, and that is now some
 *  other tree. If none does, such a tree only earns a line in `warnings`. */
bool origin_check(struct catalog *catalog, test_list tests, string_list *warnings,
                  struct error *err);

/** Fails if one of a project's `tests` runs a program of another build than `folder`: of `rival`,
 * the other side's, or of any tree that CMake has configured from `source`. */
bool origin_check_programs(struct arena *arena, test_list tests, const char *source,
                           const char *folder, const char *rival, struct error *err);
