/* What a server's reply says, for submit.c to judge. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/** Strings that the reply does not have are NULL. They are whole, and may hold secrets. */
struct cdash_answer {
    bool is_cdash; /**< It is CDash's XML, and not a page that somebody else sent. */
    const char *status;
    const char *build_id;
    const char *message; /**< CDash's own, or a page's title, or else the text. */
    bool is_page;
};

struct cdash_answer cdash_read_answer(struct arena *arena, const char *body);
