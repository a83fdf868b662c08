/* Links to folders, which the search for a suite's files does not follow. The readers of header
 * suites and of features call it. */
#pragma once

#include "model/catalog.h"

/** Names as ignored each of the `links` that leads out of the suite to files for which `is_test`
 *  holds. It looks three levels deep, since a link may lead to a great deal of data. */
void links_name_unfollowed(struct catalog *catalog, const struct suite *suite, string_list links,
                           bool (*is_test)(void *context, const char *name), void *context);
