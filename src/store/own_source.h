/* Which files are a project's own source, and their text. `tare ci` keeps such files with a run,
 * and the HTML report embeds no others. */
#pragma once

#include "base/list.h"

/** Why the file at `path`, from `source`, is not the project's own; or NULL. Links are followed.
 *  `build` is the build folder, or NULL. */
const char *own_source_objection(struct arena *arena, const char *source, const char *build,
                                 const char *path);

/** Its lines as valid UTF-8; none if it cannot be read or has more than `limit` bytes. */
string_list own_source_read(struct arena *arena, const char *path, size_t limit);

string_list own_source_lines(struct arena *arena, const char *data, size_t length);
