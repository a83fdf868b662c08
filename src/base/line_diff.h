/* Which lines of a text are new since an older one, for the source view of the HTML report. */
#pragma once

#include "base/list.h"

/** The indexes, in order, of the lines of `new` that a shortest edit adds to `old`. Blanks at the
 *  ends of a line do not count. Past 2,000 edits, a line is new just if `old` has none like it. */
index_list line_diff(struct arena *arena, string_list old, string_list new);
