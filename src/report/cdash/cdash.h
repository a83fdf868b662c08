/* Sends a stored run to a CDash dashboard, for `tare submit` and the last stage of `tare ci`. It
 * has no row in the table of reports: it reads a whole recording, and can fail a stage. */
#pragma once

#include "report/secret.h"
#include "store/recording.h"

#include <time.h>

/** What is NULL is not in the file. */
struct cdash_config {
    const char *url;
    const char *nightly_start;
    const char *unsure; /**< If `url` is NULL because only CMake could work it out: the place. */
};

/** Reads CTestConfig.cmake in the source or the build folder. Having none is no failure. */
bool cdash_read_config(struct arena *arena, const char *source, const char *build_folder,
                       struct cdash_config *config, struct error *err);

/** The stamp of a build that starts `now`; NULL, with `err`, for a bad group, or a bad or missing
 * nightly start. With no `group` it is Experimental. */
const char *cdash_stamp(struct arena *arena, time_t now, const char *group,
                        const char *nightly_start, struct error *err);

bool cdash_stamp_has_group(const char *stamp, const char *group);

/** How long a silent or failing server is borne with. */
struct cdash_patience {
    double timeout; /**< Seconds in which nothing is sent; 0 is no limit. */
    int retries;
    double delay; /**< Seconds before the first retry. Each further one waits twice as long. */
};

extern const struct cdash_patience CDASH_USUAL_PATIENCE;

/** What is NULL or 0 is taken from the run, or has its default. */
struct cdash_request {
    const char *url;
    const char *token_file;
    const char *group;
    const char *site;
    const char *build_name;
    const char *nightly_start;
    const char *change_id;
    const char *store; /**< Which remembers the builds that were left unfinished. */
    bool replaces;     /**< The server may have such a build that the store does not know of. */
    uint64_t most_passed_output;
    uint64_t most_failed_output;
    const struct cdash_patience *patience;
    /** Hears of retries, and of the server's own warnings. May be NULL. */
    void (*note)(void *context, const char *text);
    void *context;
};

/** Finds out, without sending anything, whether the address, the token and libcurl can be used. */
bool cdash_check(const struct cdash_request *request, struct error *err);

/** Returns true only if CDash said that it accepted every file; `receipt` then says so in a line.
 */
bool cdash_submit(struct arena *arena, const struct recording *recording,
                  const struct cdash_request *request, const char **receipt, struct error *err);
