/* One test's way through a bench: a warm-up of each side, and then pairs in random order.
 * rounds.c calls it. */
#pragma once

#include "drivers/bench/evidence.h"
#include "drivers/bench/pairing.h"
#include "drivers/bench/profiling.h"
#include "drivers/bench/programs.h"

/** What the trials share. Start with `standard`, `random` and `folder` set. */
struct trial_context {
    struct standard standard;
    uint64_t random;
    const char *counter; /**< NULL unless instructions are a metric. */
    bool explains;
    const char *folder; /**< The run's. */
};

enum pair_kind {
    PAIR_PLAIN,
    PAIR_COUNTED,  /**< For the metric of instructions, and no other. */
    PAIR_PROFILED, /**< Only for --explain. */
};

/** Start with only `entry` set. */
struct trial {
    const struct pairing_entry *entry;
    struct evidence evidence;
    struct profiling profiling;
    enum pair_kind kind;  /**< Of the pair in hand. */
    bool awaits_plain;    /**< It was counted, and has yet to warm up for its other metrics. */
    struct sequence cpu;  /**< Of the same pairs. It decides nothing, and only yields a hint. */
    struct arena scratch; /**< For the pair in hand. */
    /** That of the pair before, whose last result the engine records after the next has begun. */
    struct arena spent;
    struct run_values readings[SIDES];
    double cpu_seconds[SIDES];
    struct test turn;
    struct benchmark_program programs[SIDES];
    string_list selectors; /**< For the pair in hand. */
    const char *problem;   /**< What was left unmeasured that no bench may pass with; or NULL. */
    bool is_warm;
    bool waives_budgets[SIDES]; /**< Since that side has missed one. */
    enum side side;             /**< Whose turn it is. */
    bool waits[SIDES];          /**< Who has yet to run in this pair. */
    bool xfails[SIDES];         /**< Who failed as expected in this pair. */
    unsigned new_runs;
    struct result last; /**< The status, exit code and cost of the last run of NEW. */
    bool old_ran;       /**< It has passed, or failed as expected. */
    bool old_failed;
    const char *excuse; /**< Why it is not compared, or NULL. */
    struct slice old_output;
    string_list notes;
};

/** Takes OLD out of the trial, since it cannot be started or has not passed. */
void trial_excuse_old(struct trial *trial, struct arena *arena, enum status status,
                      const char *reason);

/** Begins the warm-up, or else a pair. */
void trial_begin_pair(struct trial *trial, struct trial_context *trials);

/** Begins the pair for --explain, if one is called for. */
bool trial_begin_profile(struct trial *trial, struct trial_context *trials);

/** Changes the job of the turn as the kind of the pair needs. */
void trial_adjust(const struct trial *trial, const struct trial_context *trials, struct job *job);

/** Of all kinds, but for warm-ups. */
size_t trial_pairs(const struct trial *trial);

/** Whether it is open, and some of its metrics have no pair yet. */
bool trial_lacks_pairs(const struct trial *trial);

/** What is to run now. It is valid until the next turn. */
const struct test *trial_turn(struct trial *trial);

/** Takes the result of that, and returns whether the pair goes on. Afterwards `result` fails only
 *  if NEW has, or if it was interrupted. */
bool trial_take(struct trial *trial, struct trial_context *trials, struct result *result);

/** Whether it is being compared, and another pair would be of use. */
bool trial_is_open(const struct trial *trial);

/** Whether it is open, and should go on although its time is up. */
bool trial_looks_slower(const struct trial *trial);

/** For a trial in which NEW has not failed: its comparisons, and the result that sums them up. */
struct result trial_conclude(const struct trial *trial, const struct trial_context *trials,
                             comparison_list *comparisons);

void trial_destroy(struct trial *trial);
