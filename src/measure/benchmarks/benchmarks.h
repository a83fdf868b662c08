/* The frameworks whose programs hold many benchmarks: how to make one write a record of them, how
 * to have it run only some, and what the record says. A framework is one file here and one row in
 * benchmarks.c. Nothing here does I/O. The bench's driver calls it. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/slice.h"

enum {
    BENCHMARKS_LONGEST_RECORD = 64 << 20
};

/** Something that a benchmark reports beside its time. It is finite, and not negative. */
struct counter {
    const char *name;
    double value;
    const char *unit;   /**< "s" for a time; NULL if the record does not say. */
    const char *better; /**< A direction of model/value.h; NULL if the record does not say. */
    bool is_wall_time;  /**< Of a benchmark whose own time is CPU time. */
};

struct benchmark {
    const char *id;       /**< Unique in its record, and the same when others are left out. */
    const char *name;     /**< What the framework calls it. */
    const char *selector; /**< For narrow(); NULL if nothing is sure to select it. */
    const char *error;    /**< If set, it has failed, and has no figures. */
    double seconds;       /**< Of one iteration, by the clock that the framework goes by. */
    LIST(struct counter) counters;
};

/** One that was skipped is not among them. */
typedef LIST(struct benchmark) benchmark_list;

struct benchmark_framework {
    const char *name;
    const char *title;
    /** One of these is among the bytes of each of its programs. They end with NULL. */
    const char *const *signs;
    /** The command, made to write its record to `path`. */
    string_list (*record)(struct arena *arena, string_list command, const char *path);
    /** Adds what makes `command` leave out other benchmarks than these, if anything can. */
    void (*narrow)(struct arena *arena, string_list *command, string_list selectors);
    /** `text` is UTF-8. The ids need not be unique yet. */
    bool (*read)(struct arena *arena, struct slice text, benchmark_list *benchmarks,
                 struct error *err);
};

/** They end with NULL. */
extern const struct benchmark_framework *const BENCHMARK_FRAMEWORKS[];

extern const struct benchmark_framework GOOGLE_BENCHMARK, CATCH2_BENCHMARK, NVBENCH;

/** NULL if there is none of that name. */
const struct benchmark_framework *benchmarks_framework_named(const char *name);

/** Fails if the record is cut short, or is not the framework's. The result lives in `arena`. */
bool benchmarks_read(struct arena *arena, const struct benchmark_framework *framework,
                     struct slice text, benchmark_list *benchmarks, struct error *err);

/* For the frameworks' own files. */

struct json_t;

/** Reads a record that is a JSON object, and calls `read` for each item of its "benchmarks". */
bool benchmarks_read_json(struct arena *arena, struct slice text, benchmark_list *benchmarks,
                          bool (*read)(struct arena *, struct json_t *, benchmark_list *,
                                       struct error *),
                          struct error *err);

/** The member of an object, if it is a string; else "". */
const char *benchmarks_json_text(struct json_t *object, const char *key);

/** Leaves out a counter that no ratio can be made of. */
void benchmarks_add_counter(struct arena *arena, struct benchmark *benchmark,
                            struct counter counter);
