/* What tare and a worker tell each other before any job. The cluster and the worker call it. */
#pragma once

#include "engine/slurm/line.h"
#include "machine/gpus.h"

/** The same for two copies of one executable; NULL if it cannot be read. Messages hold structs as
 *  they lie in memory, so both ends must be one build. */
const char *greeting_build(struct arena *arena, struct error *err);

struct greeting {
    bool wants_gpus;
    struct gpu_options gpus;
    string_list paths; /**< That the node must be able to see. */
};

struct reply {
    const char *unseen; /**< One of the paths, or NULL. */
    const char *why_no_gpus;
    device_list gpus;
};

void greeting_write(const struct greeting *greeting, struct buffer *payload);
struct greeting greeting_read(struct arena *arena, struct slice payload);

void greeting_write_reply(const struct reply *reply, struct buffer *payload);
struct reply greeting_read_reply(struct arena *arena, struct slice payload);
