/* Ranks that are, or may be, children of a cluster's daemons and not of a keeper. Each gets a rank
 * wrapper: a tare in front of it, which sets its GPUs, measures it, and ends it once its test is
 * over. A wrapper reports through a file in the run's folder. Without wrappers, what such ranks
 * cost is missing.
 *
 * launch.c puts the wrapper into the command, the supervisor collects the files, and cli/ calls
 * rank_wrapper_main(). */
#pragma once

#include "model/judge.h"
#include "process/job.h"

/** The hidden command that is a wrapper: `tare rank-wrapper FOLDER [VARIABLE...] -- COMMAND`. A
 *  VARIABLE is NAME=VALUE, or NAME to remove it. With NODE: in front, it holds on that node only.
 */
#define RANKS_COMMAND "rank-wrapper"

/** What a wrapper's file says if its rank could not be executed. Otherwise it is empty while the
 *  rank runs, and then has the number of ranks (0 if unknown), seconds, CPU seconds, bytes, and 1
 * if the keeper is among its ancestors. */
#define RANKS_UNSTARTED "unstarted"

/** Among a wrapper's variables: "HOST PID" of the keeper. */
#define RANKS_KEEPER "TARE_KEEPER"

struct wrappers {
    bool are_elsewhere; /**< The ranks may be, also if the test's own command is srun. */
    bool may_be_here;   /**< If every wrapper says so, the keeper's own figures hold. */
    const char *folder; /**< NULL if they have no wrappers. It goes when the arena does. */
};

/** Puts a wrapper into `arguments`, which end with an uncounted NULL, if the step's launcher calls
 *  for one. `changes` is what the test does to tare's environment. */
bool ranks_prepare(struct wrappers *wrappers, struct arena *arena, const struct job *job,
                   const struct step *step, string_list changes, string_list *arguments,
                   struct error *err);

/** What an attempt's programs have cost, without launchers of that kind. Start with it zeroed. */
struct ranks_tally {
    struct usage total;
    bool differs;  /**< From what the keeper has measured. */
    bool has_gaps; /**< Some ranks were not measured. */
};

/** To be called after each program. Ends the ranks that are left, and puts their cost in place of
 *  the launcher's `usage`: the longest time, and the sums of the rest. Returns `verdict`, or an
 *  error if the launcher, whose end is in `result`, failed without having started the ranks. */
struct verdict ranks_conclude(struct ranks_tally *tally, const struct wrappers *wrappers,
                              const struct result *result, struct verdict verdict,
                              struct usage *usage);

/** Takes the launchers' cost out of the attempt's `result`. */
void ranks_correct(const struct ranks_tally *tally, struct result *result);

/** Runs a wrapper, given the words after RANKS_COMMAND. Returns the rank's status as wait() gives
 * it, or -1. */
int rank_wrapper_main(string_list words, struct error *err);
