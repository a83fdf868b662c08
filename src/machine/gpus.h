/* Finds the GPUs that tare may use on this machine. */
#pragma once

#include "model/catalog.h"
#include "model/gpu_options.h"
#include "process/pool/pool.h"

enum {
    GPUS_MOST = 1024
};

/** The GPUs of the options, else of the vendors' variables, else of the vendors' tools.
 *  If there are none, `why_none` says why. No other job may be running in `pool`. */
device_list gpus_find(struct pool *pool, struct arena *arena, const struct gpu_options *options,
                      const char **why_none);

/** Parses the value of --gpus. */
bool gpus_parse_names(struct arena *arena, const char *text, string_list *names, struct error *err);

/** Gives a visibility to those GPUs of a resource file whose ids are numbers or UUIDs. */
void gpus_adopt(struct arena *arena, device_list devices);
