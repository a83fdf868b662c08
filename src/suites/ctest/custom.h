/* Settings of a build tree's CTestCustom.cmake that are not about its tests. `tare ci` reads its
 * coverage exclusions so. */
#pragma once

#include "process/pool/pool.h"

/** Pushes the elements of the list `variable`. A tree without that file has none. */
bool ctest_custom_read_list(struct arena *arena, struct pool *pool, const char *folder,
                            const char *variable, string_list *elements, struct error *err);
