/* Finds the lines of source that a checker's reports are about, for the HTML report. It is pure. */
#pragma once

#include "base/list.h"
#include "base/slice.h"

struct finding_place {
    const char *file;
    size_t line;
    const char *text;  /**< What the checker said before the stack. */
    const char *stack; /**< Its first frames. */
};

typedef LIST(struct finding_place) finding_place_list;

struct finding_place_reader {
    struct arena *arena;
    /** The project's file that a frame calls `name`, or NULL. */
    const char *(*choose)(void *context, const char *name);
    void *context;
};

/** Of each stack in `text`, the innermost frame that is in a chosen file. */
finding_place_list finding_places(const struct finding_place_reader *reader, struct slice text);
