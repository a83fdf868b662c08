/* The folder in which runs are stored: the drivers create, list and prune runs here. */
#pragma once

#include "model/event.h"

#define STORE_USUAL_NAME ".tare"

/** `chosen` if it is not NULL, else $TARE_STATE_DIR, else ".tare"; made absolute. */
const char *store_locate(struct arena *arena, const char *chosen);

/** Whether `chosen` or $TARE_STATE_DIR says where it is. */
bool store_is_chosen(const char *chosen);

/** Does nothing to one that exists. */
bool store_create(struct arena *arena, const char *store, struct error *err);

/** This machine's name, or NULL. */
const char *store_host(struct arena *arena);

/** Creates the store if need be, and in it the folder of a new run. Sets the run's id, folder,
 *  start and host, in `arena`. Ids sort by the time of the start, and no two runs get the same. */
bool store_create_run(struct arena *arena, const char *store, struct run *run, struct error *err);

/** The folders of the stored runs, the newest first. A store that does not exist has none. */
bool store_list_runs(struct arena *arena, const char *store, string_list *folders,
                     struct error *err);

/** Whether `word` is a run's id, or its date or more. */
bool store_looks_like_id(const char *word);

/** Fails, saying why, unless `name` could be told from an id, a file and "last". */
bool store_check_name(const char *name, struct error *err);

struct pruning {
    size_t removed;
    size_t kept;
    string_list warnings; /**< Of logs that were kept because they could not be read. */
};

/** Removes all runs but the `newest` ones, those with a name, those still going, and the baselines
 * of unfinished ones that stay. */
bool store_prune(struct arena *arena, const char *store, size_t newest, struct pruning *pruning,
                 struct error *err);
