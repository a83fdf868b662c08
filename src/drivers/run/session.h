/* From a command line to the tests that it means: the part that `run` and `list` share. */
#pragma once

#include "cli/options/settings.h"
#include "plan/graph.h"
#include "store/log.h"
#include "store/recording.h"
#include "suites/project/project.h"

/** Start with it zeroed, and `program` set. */
struct session {
    const char *program; /**< The name that tare was started by. */
    string_list words;   /**< The command line after the command, with what --rerun-failed adds. */
    bool is_listing;
    struct arena arena;
    struct settings settings;
    const char *store;
    struct pool *pool;
    /** If `tare ci` has set it, its tests are read instead of those that the operands name.
     *  If not, choosing sets it to the first project among these. */
    const struct project *project;
    struct catalog catalog;
    struct named_tests named;
    struct graph graph;   /**< Of the tests that are to run now. */
    const char *shard_of; /**< A digest of the selection that they are a shard of, or NULL. */

    struct recording earlier; /**< The run of --rerun-failed or --resume. */
    bool resumes;
    size_t *places; /**< If so, by position: where each test is in that run. */
    struct log log;
};

/** Starts the keepers, finds the store, and recalls an earlier run if the options ask for one. */
bool session_start(struct session *session, struct error *err);

/** Reads the suites, selects tests, and prints the warnings. */
bool session_choose(struct session *session, struct error *err);

/** Both of these. */
bool session_open(struct session *session, struct error *err);

/** Prints why the session could not be opened, which may be a project's help, and returns the exit
 *  code. Unless `reports` is NULL, those that it names are told too. */
int session_fail(const struct session *session, const struct common_settings *reports,
                 const struct error *err);

/** Ends every process that was started for the session, completes the log, and frees the session.
 *  Returns `code`, or 2 if the log could not be completed. */
int session_close(struct session *session, int code);

/** The frame of `run` and `list`: parses the words, and prints the help or calls `body`. */
int session_main(struct session session, const char *usage, int (*body)(struct session *session));
