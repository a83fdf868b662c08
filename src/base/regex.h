/* Regular expressions in Python's and CMake's dialects, matched by PCRE2 within limits. The
 * readers of suites compile them; a search needs a timer too, and is in os/regex_search.h. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/slice.h"

enum regex_dialect {
    REGEX_PYTHON,       /**< Python's `re` in multi-line mode, on UTF-8. */
    REGEX_CMAKE,        /**< CMake's own, on bytes. */
    REGEX_CMAKE_GROUPS, /**< The same, for regex_groups(). */
};

enum regex_answer {
    REGEX_ABSENT,
    REGEX_FOUND,
    REGEX_GAVE_UP, /**< The search passed a limit on steps, time or memory. */
};

struct regex;

/** Returns NULL and says why in `err` if the dialect's own engine would refuse `source`. */
struct regex *regex_compile(const char *source, enum regex_dialect dialect, struct error *err);

/** Only tells whether regex_compile() would succeed. */
bool regex_check(const char *source, enum regex_dialect dialect, struct error *err);

/** The work of regex_search(), with no limit on its time. Where there is no JIT it allocates, and
 *  tells `in_allocator` before and after, since it must not be abandoned there. */
enum regex_answer regex_search_untimed(struct regex *regex, struct slice text,
                                       void (*in_allocator)(bool inside));

/** Matches all of `text`, and pushes a copy of each group: NULL for one that took no part. */
enum regex_answer regex_match_whole(struct regex *regex, struct arena *arena, struct slice text,
                                    string_list *groups);

/** After a search that found a match in `text`: copies of the match and of each group, with NULL
 *  for one that took no part. */
string_list regex_groups(struct regex *regex, struct arena *arena, struct slice text);

size_t regex_group_count(const struct regex *regex);

/** After a search that found a match in `text`: the group, from 1; empty if it took no part. */
struct slice regex_group(struct regex *regex, struct slice text, size_t number);

/** Likewise: makes later searches, which must be of the same text, start behind that match.
 *  Returns whether any of the text is left. */
bool regex_pass_match(struct regex *regex, struct slice text);

void regex_free(struct regex *regex);
