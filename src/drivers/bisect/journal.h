/* The steps of the bisection that is under way, on disk, so that it can go on after a kill. The
 * driver keeps it, and cli/ reads its words for a bare --resume. A store has one. */
#pragma once

#include "base/error.h"
#include "base/slice.h"
#include "drivers/bisect/finding.h"

struct journal {
    const char *cwd;
    string_list words; /**< The command line, with whole commit ids, of all that bears on a step. */
    string_list build; /**< What was taken from the user's configured tree. */
    LIST(struct bisect_step) steps;
};

/** Leaves `journal` zeroed if the store has none. */
bool journal_read(struct arena *arena, const char *store, struct journal *journal,
                  struct error *err);

bool journal_parse(struct arena *arena, struct slice text, struct journal *journal,
                   struct error *err);

/** Replaces the file in one step. */
bool journal_write(struct arena *arena, const char *store, const struct journal *journal,
                   struct error *err);

bool journal_remove(struct arena *arena, const char *store, struct error *err);
