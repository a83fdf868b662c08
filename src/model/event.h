/* A run is one ordered stream of events. The engine and the drivers emit them, and the log and
 * every report listen. */
#pragma once

#include "base/error.h"
#include "model/comparison.h"
#include "model/dashboard_settings.h"
#include "model/ignored.h"
#include "model/stage.h"
#include "model/stored_request.h"

/** The run as a whole. Strings that are not known are NULL. */
struct run {
    const char *id;
    const char *name;
    const char *folder;  /**< Where its log and its output files are. */
    const char *started; /**< In UTC: 2026-01-31T10:00:00Z. */
    const char *host;
    const char *commit;
    const char *branch;
    bool dirty;
    const char *cwd;
    string_list command;
    struct stored_request request; /**< The latest, if it was resumed or continued. */
    bool debugged;           /**< A test ran under --debugger, whose exit code is no verdict. */
    string_list suites;      /**< Their absolute paths, each with its configuration. */
    const char *build_type;  /**< Of their CMake trees: "Release". */
    const char *shard;       /**< "1/4". */
    const char *shard_of;    /**< A digest of the ids of all the shards' tests. */
    string_list selection;   /**< The flags that chose its tests. */
    string_list tests;       /**< Their ids, by position. */
    string_list test_suites; /**< The name of the suite of each. */
    unsigned jobs;
    bool shuffled;
    uint64_t seed;
    const char *baseline; /**< The id of that run, or its file. */
    string_list missing;  /**< The baseline's tests that the suites no longer have. */
    bool fail_on_missing;
    const char *checker; /**< The sanitizer or memory checker that watched the tests. */
    /* Each is all zeros unless the run is of that command; see also model/run_kind.h. */
    struct build build; /**< Of `tare ci`. */
    struct bench bench; /**< Of `tare bench`. */

    /* The tally, which the stream keeps up to date. */
    size_t counts[STATUS_COUNT];
    size_t failures; /**< Results that fail the run. */
    string_list problems;
    stage_list stages; /**< Of two with one name, only the later. */
    comparison_list comparisons;

    /* Known once it has finished. */
    double seconds;
    ignored_list ignored;
    struct dashboard_settings dashboard;
    string_list losses; /**< Of nodes, each as a line for people. */
    int signal;         /**< What interrupted it, or 0. */
    bool incomplete;    /**< Says so where nothing else does: it was killed, or lacks a shard. */
    /** If it ran one test at a time by default: what this many jobs would have saved. Else 0. */
    unsigned suggested_jobs;
    double seconds_to_save;
    capacity_list nodes;
    double batch_saving;     /**< The seconds that --batch would have saved, if that is most. */
    bool is_saving_a_bound;  /**< Some framework did not say how long its cases took. */
    string_list batch_notes; /**< Of programs whose batches were found wrong, each as a line. */
};

struct running_test {
    const char *id;
    double seconds;
};

struct progress {
    double seconds;
    double seconds_left;                /**< Negative while there is no estimate. */
    const struct running_test *running; /**< The oldest first. */
    size_t running_count;
    const char *activity; /**< Outside the tests: a line on what is going on. Else NULL. */
};

enum event_kind {
    EVENT_RUN_STARTED,
    EVENT_STAGE,        /**< `stage` has ended. It stays valid as long as the run. */
    EVENT_PLANNED,      /**< In a build or a bench: its tests are known only from now on. */
    EVENT_TEST_STARTED, /**< With `position` and `slot`; not stored. */
    EVENT_ATTEMPT,      /**< `result` is of an attempt that another follows. */
    EVENT_RESULT,       /**< `result` is a test's final one. Each test has exactly one. */
    EVENT_COMPARISON,   /**< `comparison` is settled. It stays valid as long as the run. */
    EVENT_NOTE,         /**< `text` is worth knowing. */
    EVENT_PROBLEM,      /**< `text` says what went wrong outside any test. It fails the run. */
    EVENT_PROGRESS,     /**< Some ten times a second in a live run; not stored. */
    EVENT_RUN_FINISHED,
};

/** All that an event points to, but `run`, is valid only during the call that delivers it. */
struct event {
    enum event_kind kind;
    const struct run *run;
    const struct result *result;
    const struct stage *stage;
    const struct comparison *comparison;
    size_t position;
    unsigned slot;
    const struct progress *progress;
    const char *text;
};

struct listener {
    /** Returns false and fills `err` if it cannot go on. It then gets no more events. */
    bool (*handle)(void *state, const struct event *event, struct error *err);
    void *state;
};

/** A zeroed stream has no listeners. */
struct stream {
    struct arena arena;
    struct run run;
    LIST(struct listener) listeners;
    bool broken;         /**< A listener has failed, so the run should stop. */
    string_list unheard; /**< Failures that came too late for any listener to tell of them. */
};

/** Listeners get each event in the order in which they were added. */
void stream_listen(struct stream *stream, struct listener listener);

/** Delivers an event, whose `run` need not be set. A listener's failure follows as a problem. */
void stream_emit(struct stream *stream, struct event event);

/** Emits a note or a problem. */
void stream_say(struct stream *stream, enum event_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void stream_destroy(struct stream *stream);

/** Counts a result, a stage or a comparison, or copies a problem into `arena`. Other events change
 * nothing. */
void run_tally(struct run *run, struct arena *arena, const struct event *event);

void run_clear_tally(struct run *run);

size_t run_results(const struct run *run);

/** Whether every test got its turn and the run was not interrupted. */
bool run_is_complete(const struct run *run);

/** Whether it is complete, and no test, missing test, stage or problem fails it. */
bool run_has_passed(const struct run *run);

/** The first stage that fails the run, or NULL. */
const struct stage *run_failed_stage(const struct run *run);

/** Under --fail-on-missing, the tests that only OLD has are the run's missing ones. */
void run_take_missing_of_bench(struct run *run);
