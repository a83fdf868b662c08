/* Files that list tests, one a line. The drivers read --from-file and --ignore-file with it. */
#pragma once

#include "model/catalog.h"

/** Adds the lines of the files, but for blank ones and those that start with #. "-" is standard
 * input. */
bool test_list_read(struct arena *arena, string_list paths, listed_tests *listed,
                    struct error *err);
