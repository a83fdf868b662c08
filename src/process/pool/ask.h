/* Runs a helper program for what it prints. Project files and the stages of `tare ci` call it. */
#pragma once

#include "base/buffer.h"
#include "process/pool/pool.h"

struct question {
    struct step step;     /**< With no folder, it starts in an empty one. */
    double timeout;       /**< 0 is no limit. */
    uint64_t most_output; /**< 0 is 4 MiB. */
    bool explains;        /**< A failure also gives the command and the end of its errors. */
};

/** Appends all of its standard output to `answer`. Fails unless it exits with 0. */
bool ask_program(struct pool *pool, struct question question, struct buffer *answer,
                 struct error *err);

/** The same as text in `arena`, without blanks at the end; or NULL. */
const char *ask_for_text(struct pool *pool, struct arena *arena, struct question question,
                         struct error *err);
