/* Searches every metric of every test across the stored runs for drift, for `tare show --drift` and
 * the HTML report. Runs of other suites, builds or machines form series of their own. */
#pragma once

#include "measure/drift.h"
#include "model/event.h"

/** A stored run, as far as a report names it. */
struct drift_run {
    const char *id;
    const char *commit; /**< NULL if there is none. */
    bool dirty;
};

struct drifted {
    const char *id;
    const char *metric; /**< As a bench names it. */
    enum unit unit;
    const char *setup; /**< For people: the suites, the build and the machine. */
    bool is_creep;
    double before;
    double now;
    size_t runs;
    struct drift_run since;
    /* The change began after the first of these, and by the second. */
    struct drift_run good;
    struct drift_run bad;
    double chance;
};

struct drift_search {
    struct arena *arena;        /**< Set this first. */
    int most_runs;              /**< If set, only so many of the last runs are read. */
    LIST(struct drifted) found; /**< The largest change first. */
    size_t series;
    size_t least_runs;   /**< A series with fewer cannot show drift. */
    size_t short_series; /**< How many have fewer. */
    string_list warnings;
};

/** Unless `last` is NULL, only that run and the earlier ones that are like it are searched. */
bool drift_search(struct drift_search *search, const char *store, const struct run *last,
                  struct error *err);
