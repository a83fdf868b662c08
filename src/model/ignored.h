/* Settings that tare has seen and does not honour. The readers and the drivers collect them, and a
 * run lists them. */
#pragma once

#include "base/list.h"

struct ignored_setting {
    const char *setting; /**< Its name, never its value. */
    const char *place;   /**< "file:line", a file, or "the environment". */
    const char *reason;
};

typedef LIST(struct ignored_setting) ignored_list;

/** Adds copies of the strings, unless the list has that setting. Returns whether it added them. */
bool ignored_add(struct arena *arena, ignored_list *list, const char *setting, const char *place,
                 const char *reason);

void ignored_extend(struct arena *arena, ignored_list *list, ignored_list more);

/** "PLACE: SETTING is ignored: REASON". */
const char *ignored_describe(struct arena *arena, struct ignored_setting ignored);
