/* A SQLite index over the store's logs, through which history.h and earlier.h ask across runs.
 *
 * Only such a question opens it, and first brings it up to date; a run does only for its HTML
 * report. It holds nothing that the logs do not, and is rebuilt whenever it is not just as tare
 * left it. */
#pragma once

#include "base/error.h"
#include "model/event.h"

/** A row of an answer. Each question says which members it fills; index.c has the order of the
 *  columns. Its strings are valid only during the call that delivers it. */
struct history_row {
    const char *id;  /**< Of a run or a test. */
    const char *key; /**< The stable part of a test's id. */
    const char *started;
    const char *commit; /**< NULL if there is none. */
    bool dirty;
    enum status status;
    struct usage usage;
    bool is_batched;          /**< See `struct result`. */
    uint64_t gpu_nanoseconds; /**< 0 if it was not taken. */
    size_t runs;
    size_t passed;
    size_t failed;

    /* Only for drift and the HTML report. */
    const char *setup;
    const char *value_name; /**< Of a number that the test printed, or NULL. */
    double value;
    const char *better; /**< These two are as in `struct measurement`. */
    const char *value_unit;
};

/** SQL: whether a row of `runs` has the suites, build and machine of the question's `like`. A run
 *  that was stored without its build type fits any. */
#define INDEX_IS_ALIKE                                                                             \
    "(?3 IS NULL OR (setup = ?3 AND coalesce(machine = ?4, 1) AND coalesce(build_type = ?5, 1)))"

struct index_question {
    const char *sql;
    const char *text;       /**< For ?1, or NULL. */
    int number;             /**< For ?2. */
    const struct run *like; /**< For INDEX_IS_ALIKE; NULL stands for any run. */
    /** Takes each row. If the index proves damaged, `restart` is called and the rows come again. */
    void (*take)(void *context, const struct history_row *row);
    void (*restart)(void *context);
    void *context;
};

/** Runs that are still going are left out. So are logs that cannot be read, each with a warning. */
bool index_ask(struct arena *arena, const char *store, const struct index_question *question,
               string_list *warnings, struct error *err);
