/* What came of one attempt at a test. A keeper or the engine makes it, and the log and every
 * report get it in an event. */
#pragma once

#include "base/list.h"
#include "base/slice.h"
#include "model/attachment.h"
#include "model/cause.h"
#include "model/gpu.h"
#include "model/instructions.h"
#include "model/wait.h"

#include <stdint.h>

enum status {
    STATUS_PASS,
    STATUS_XFAIL,
    STATUS_FLAKY,
    STATUS_SKIP,
    STATUS_FAIL,
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_NOT_RUN,
    STATUS_COUNT,
};

const char *status_name(enum status status);

/** Leaves `status` alone, and returns false, if `name` is NULL or no status's. */
bool status_parse(const char *name, enum status *status);

/** Whether a test with this status fails a run that has no baseline. */
bool status_fails(enum status status);

enum change {
    CHANGE_NONE,
    CHANGE_BROKE, /**< It newly fails, is new and fails, or passed and is now skipped. */
    CHANGE_FIXED,
    CHANGE_CHANGED, /**< It fails in another way. */
    CHANGE_SKIPPED, /**< It failed, and is now skipped. */
    CHANGE_KNOWN,   /**< It fails as it did. */
    CHANGE_COUNT,
};

/** What a test cost. If `measured` is false nothing was started, and the rest means nothing. */
struct usage {
    bool measured;
    double seconds;
    double cpu_seconds;
    uint64_t peak_memory;
};

/** A moment of a test's whole tree of processes. */
struct sample {
    double seconds;     /**< Since the test started. */
    double cpu_seconds; /**< Used until then. */
    uint64_t memory;    /**< The most that was seen since the sample before. */
};

typedef LIST(struct sample) sample_list;

/** The strings belong to whoever made the result. */
struct result {
    const char *id;
    const char *suite;
    size_t position; /**< The test's place among the run's tests. */
    enum status status;
    struct cause cause;
    const char *reason; /**< The cause in words, for people; NULL where the status says it all. */
    string_list labels;
    string_list command; /**< The command of its last step, as the suite gives it. */
    const char *cwd;     /**< Where that started. */
    enum change change;  /**< Since the run's baseline, if it has one. */
    bool fails_as_flaky; /**< It is flaky, and the run has --fail-on-flaky. */
    bool exited;
    int exit_code;
    int signal; /**< What ended the program, or 0. */
    struct usage usage;
    struct gpu_usage gpu;
    struct slice output;     /**< The last part of what it printed. */
    uint64_t output_bytes;   /**< The length of all of it. */
    bool output_cut;         /**< Whether there was more before that. */
    const char *output_file; /**< A file that holds all of it, or NULL. */
    string_list leftovers;   /**< Processes that outlived it, as "name (pid)". */
    const char *rerun;       /**< For a failure: a shell command that repeats it. */
    unsigned attempts;       /**< Counts from 1; 0 if it was never tried. */

    measurement_list measurements;
    defect_list defects;
    attachment_list attachments;
    sample_list timeline;   /**< Only of a measured test. */
    const char *place;      /**< If it failed or is flaky: where its test was declared, or NULL. */
    const char *waited_for; /**< Of the tests that had to finish first, the last; or NULL. */
    const struct allowance *budget; /**< NULL if it has no budget on its whole cost. */
    string_list notes;              /**< What went amiss without changing the verdict. */

    /** Its verdict is from a process that it shared. Its time then lacks the program's start, and
     *  is not to be compared with one that has it; it has no other cost. */
    bool is_batched;
    bool is_only_alone; /**< It passed alone, after it had failed in a batch. */

    bool had_slot; /**< If not, it was never started, and the rest of these mean nothing. */
    double start;  /**< Seconds into the run. */
    unsigned slot; /**< Counts from 0. */
    const char *host;
    struct wait wait; /**< Of a first attempt; later ones follow at once. */
    struct holding holding;
    double timing_wait; /**< Seconds before `start` in which another run had the timing lock. */
    /* If it is batched: the start and the length of the process that it shared. */
    double batch_start;
    double batch_seconds;

    /* Only in a live run. */
    struct instruction_count instructions;
    LIST(struct result) cases; /**< Of a batch; see process/keeper/batch.h. */
    uint64_t errors_start;     /**< Where standard error starts, in output that was kept apart. */
    string_list unmatched;     /**< The patterns that had to match, and did not. */
    bool is_final;             /**< It missed a budget or has a defect, which no retry may hide. */
};

/** Gives the result its status, its cause and, in `arena`, the reason that goes with that. */
void result_settle(struct arena *arena, struct result *result, enum status status,
                   struct cause cause);

/** A result with nothing but what result_settle() gives it. */
struct result result_of_cause(struct arena *arena, enum status status, struct cause cause);

/** The name, in the run's folder, for the output of an attempt at the test at `position`. */
const char *result_output_name(struct arena *arena, size_t position, unsigned attempt);

/** Whether the result fails its run, given the run's baseline. */
bool result_fails_run(const struct result *result);

/** Text that starts with the "file:line" to blame, if there is one. Never NULL. */
const char *result_origin(const struct result *result);

/** Whether it is only the consequence of another test's failure. */
bool result_is_secondary(const struct result *result);
