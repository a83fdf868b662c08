/* How results and runs look on a screen, for the terminal report and the commands that show stored
 * runs. */
#pragma once

#include "model/change.h"
#include "model/event.h"
#include "report/screen.h"

enum view_detail {
    VIEW_HEADING,
    VIEW_TAIL,  /**< Also the end of the output, and the command that repeats a failure. */
    VIEW_WHOLE, /**< The same with all the output, which flushes the screen. */
};

/** `is_last` tells a test's result from an earlier attempt. */
bool view_result(struct screen *screen, const struct result *result, bool is_last,
                 enum view_detail detail, struct error *err);

/** "3 pass, 1 fail" */
void view_counts(struct screen *screen, const struct run *run);

/** Its id, name and commit, on the current line. */
void view_run_title(struct screen *screen, const struct run *run);

struct view_commit {
    char text[16];
};

/** The start of a commit's hash, with a + if the tree was dirty; "-" for none. Safe to print. */
struct view_commit view_commit(const char *commit, bool dirty);

/** Appends a status, in its colour, and its reason if it fails. */
void view_outcome(struct screen *screen, const struct result *result);

/** The measurements that moved, under a heading; nothing if there are none. */
void view_moves(struct screen *screen, move_list moves);
