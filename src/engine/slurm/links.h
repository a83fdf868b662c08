/* Long-lived programs that tare talks to over their standard streams: salloc, and each srun. The
 * allocation and the cluster call it.
 *
 * * Keepers start them, so they end however tare does. Their streams are named pipes. */
#pragma once

#include "engine/slurm/line.h"
#include "process/pool/pool.h"

struct link {
    size_t index;
    struct pool_job *pool_job; /**< NULL once the program has ended. */
    const char *ending;        /**< Once it has, or is given up on: why. */
    bool has_failed;
    int to;
    int from;
    struct line_reader reader;
    struct buffer unsent;
    size_t sent;
    double asked_at; /**< When it was asked for a sign of life that has yet to come; else 0. */
    double heard_at;
    double abandoned_at; /**< When it was given up on; else 0. */
    bool is_listed;      /**< Among those with news. */
    struct link *next_with_news;
};

/** Start with it zeroed. */
struct links {
    struct arena arena;
    struct pool *pool; /**< Its own, since these jobs run beside all others. */
    const char *folder;
    int events;
    LIST(struct link *) all;
    struct link *first_with_news;
    struct link *last_with_news;
};

bool links_open(struct links *links, struct error *err);

/** With `merges_errors`, the program's standard error arrives as foreign lines. */
struct link *links_start(struct links *links, struct step step, bool merges_errors,
                         struct error *err);

/** Never blocks: what the program is not ready for is sent later. */
void links_send(struct link *link, struct line line);

/** Waits until some link has news, or can be sent to. Returns false at `deadline`, and when an
 *  interrupt has come that interrupt_count() has not yet reported. */
bool links_pump(struct links *links, double deadline);

/** Reads what one link has, without waiting. Returns whether there was any. */
bool links_receive(struct links *links, struct link *link);

/** A link that has received something or ended since it was last returned; or NULL. */
struct link *links_take_news(struct links *links);

/** Runs a short command to its end, and returns all that it printed. Returns NULL, with the same in
 *  `err`, if it fails. */
const char *links_ask(struct links *links, struct step step, struct error *err);

/** Tells the link's program to end, and counts it as ended from now on. An srun ends its step,
 * whose tests would else go on beside their second run. */
void links_abandon(struct links *links, struct link *link, const char *why);

/** Says goodbye to those links, and waits for their programs; ends them if they take too long. */
void links_end(struct links *links, size_t first, size_t count, double patience);

/** Does nothing to zeroed links. */
void links_close(struct links *links);
