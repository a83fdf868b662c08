/* What `tare ci` knows of a build, and what came of each of its stages. Its driver fills these
 * in, and the store and the reports read them. */
#pragma once

#include "model/result.h"

/** Strings that are not known are NULL. */
struct build {
    const char *name;
    const char *site;
    const char *stamp; /**< 20260131-1000-Experimental */
    const char *cdash; /**< Where it would be submitted; never with a password or a token. */
    const char *nightly_start; /**< The project's CTEST_NIGHTLY_START_TIME. */
    const char *source;
    const char *folder;
    const char *compiler;
    const char *compiler_version;
    const char *system; /**< "Linux", and with the next two as `uname` gives them. */
    const char *release;
    const char *machine;
    size_t cpus;
    uint64_t memory;
    uint64_t most_passed_output; /**< For the dashboard, in bytes; 0 is the default. */
};

enum stage_kind {
    STAGE_UPDATE,
    STAGE_PREPARE, /**< A project's own step before configuring. */
    STAGE_CONFIGURE,
    STAGE_BUILD,
    STAGE_TEST,
    STAGE_COVERAGE,
    STAGE_SUBMIT,
    STAGE_FOLLOW_UP, /**< A project's own step after success. */
    STAGE_KINDS,
};

const char *stage_kind_name(enum stage_kind kind);
bool stage_is_kind_name(const char *name);

/** A file that an update brought in, or that differs from the commit. */
struct changed_file {
    const char *path; /**< Below the top of the checkout. */
    /* The last commit that changed it; all NULL if the change is not committed. */
    const char *revision;
    const char *author;
    const char *email;
    const char *date; /**< 2026-01-31 10:00:00 +0100 */
    const char *subject;
};

/** An error or a warning in the output of a build. */
struct diagnostic {
    bool is_error;
    size_t log_line; /**< Counts from 1. */
    const char *text;
    const char *file; /**< Below the source folder if it lies there; NULL if none is named. */
    size_t line;      /**< 0 if none is named. */
    const char *before;
    const char *after;
};

struct covered_file {
    const char *path; /**< Below the source folder. */
    size_t lines;     /**< Those with code. */
    size_t covered;
};

struct stage {
    enum stage_kind kind;
    const char *name; /**< Its kind's, unless it is a project's own step. Unique in a run. */
    bool optional;    /**< Its failure does not fail the run. */
    /** As for a test. A stage that an earlier failure kept from starting is not_run. */
    struct result result;
    uint64_t started;        /**< Seconds since 1970. */
    uint64_t machine_memory; /**< The most that the whole machine used meanwhile; 0 if unknown. */
    size_t memory_kills;     /**< Processes that the kernel killed meanwhile for lack of memory. */

    /* Of an update. */
    const char *revision;
    const char *prior_revision;
    LIST(struct changed_file) changed_files;

    /* Of configuring and building. The list is capped, and the counts are not. */
    LIST(struct diagnostic) diagnostics;
    size_t errors;
    size_t warnings;
    bool fails_on_warning;
    bool only_warned; /**< It has failed for that alone, so the later stages can go on. */

    LIST(struct covered_file) covered_files;
    double least_coverage; /**< The percentage that is asked for, or 0. */
    bool is_lower_bound;   /**< Of merged runs whose lines cannot be added up. It is not stored. */
};

typedef LIST(const struct stage *) stage_list;

bool stage_fails_run(const struct stage *stage);

/** Fails a coverage stage that has less than is asked for, and says so in its reason. */
void stage_judge_coverage(struct arena *arena, struct stage *stage);

/** The last of that kind, or NULL. */
const struct stage *stages_find(stage_list stages, enum stage_kind kind);
