/* A tare.lua while `tare init` composes it. project/init.c begins and ends it, and each format adds
 * the lines for its own files. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

struct draft {
    struct arena *arena;
    const char *folder; /**< As the user gave it. */
    const char *tool;   /**< From --tool, or NULL. */
    struct buffer text;
    string_list found; /**< What the file covers, for people: "3 scripts". */
    string_list warnings;
    bool needs_build; /**< It is for `tare ci`, rather than for `tare run`. */
};

/** `text` as a Lua string on one line, which is also safe on a terminal. */
const char *draft_quote(struct arena *arena, const char *text);
