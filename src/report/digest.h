/* What the closing lines of a report list: the results that were not a plain pass. reports.c keeps
 * one digest for all the reports of a command. */
#pragma once

#include "model/change.h"
#include "model/event.h"

enum {
    DIGEST_MOST_QUOTED = 10,
    DIGEST_QUOTED_LINES = 30,
};

struct digest_line {
    size_t position;
    enum status status;
    enum change change; /**< With no baseline, every failure broke. */
    const char *id;
    const char *reason;  /**< May be NULL. */
    struct slice output; /**< Its last lines, for the first few of `failures`. */
};

typedef LIST(const struct digest_line *) digest_lines;

/** A zeroed digest is ready for use. Each list is in the order in which the tests ended. */
struct digest {
    struct arena arena;
    digest_lines all;
    /* These leave out the tests that were not run. */
    digest_lines changes[CHANGE_COUNT]; /**< Under CHANGE_NONE are the flaky ones. */
    digest_lines failures;              /**< What broke, but for these: */
    digest_lines secondary_failures;
    digest_lines only_alone; /**< These failed in a batch, and then passed alone. */
    move_list moves;
    size_t batched;
    const char *why_not_run;
    size_t with_leftovers;
};

struct listener digest_listener(struct digest *digest);

/** The sentence about a run's `batch_saving`, up to that figure. */
const char *digest_saving_words(const struct run *run);
