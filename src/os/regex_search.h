/* Searches for a pattern under the watchdog: PCRE2 counts steps anew at each starting point, so its
 * own limit does not bound a search. Selection, the keepers and the readers of suites call it. */
#pragma once

#include "base/regex.h"

/** Looks for a match anywhere in `text`, which may hold any bytes. */
enum regex_answer regex_search(struct regex *regex, struct slice text);

/** The same for a `text` that lies in the mapped file `mapping`, little of which stays resident. */
enum regex_answer regex_search_mapped(struct regex *regex, struct slice text, struct slice mapping);
