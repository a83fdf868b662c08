/* Lays one command line over another, for inherit*.c: the typed one over that of a stored run.
 *
 * An option that overlay.c does not list is taken over whichever way a request goes back, and a
 * resumed run refuses another value for it. So a new option needs nothing here. */
#pragma once

#include "cli/options/options.h"

enum way {
    WAY_RESUME = 1 << 0,
    WAY_REPEAT = 1 << 1, /**< --resume found the run complete, and starts it anew. */
    WAY_RERUN = 1 << 2,
    WAY_CONTINUE = 1 << 3,
};

/** Removes the options that were for the stored run alone. */
void overlay_drop_own(struct command_line *stored, enum way way);

/** Removes the options for the field at `offset`, or of a topic. */
void overlay_drop_field(struct command_line *line, size_t offset);
void overlay_drop_topic(struct command_line *line, enum topic topic);

/** Whether results that were made with another value of this option still stand. */
bool overlay_may_change(const struct option *option);

/** The uses of one row, in their order. */
given_list overlay_uses(struct arena *arena, const struct command_line *line,
                        const struct option *option);

/** Whether `over` gives this option a value that `under` does not. Secrets are not compared. */
bool overlay_differs(struct arena *arena, const struct command_line *under,
                     const struct command_line *over, const struct option *option);

/** The same for the words after "--". */
bool overlay_project_differs(struct arena *arena, const struct command_line *under,
                             const struct command_line *over);

/** Gives `under` the options of `over` too. NAME=VALUE replaces only that name. With `adds`, lists
 *  and the words after "--" grow; all else is replaced. The operands stay. */
void overlay_apply(struct arena *arena, struct command_line *under, const struct command_line *over,
                   bool adds);

/** Makes the relative paths among the operands and options start in `folder`. */
void overlay_anchor(struct arena *arena, struct command_line *line, const char *folder);

/** A use of `option`, spelled with its first name. */
struct given overlay_spell(struct arena *arena, const struct option *option, const char *value);

string_list overlay_words(struct arena *arena, const struct command_line *line);
