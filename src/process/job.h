/* What the runner and a keeper say to each other. */
#pragma once

#include "model/instruments.h"
#include "model/result.h"
#include "model/test.h"

/** The cases that the one step of a batch runs. Its limit and its expectation are those of each. */
struct job_batch {
    const char *framework;    /**< NULL if the job is no batch. */
    string_list names;        /**< As the framework has them. */
    string_list output_names; /**< The `output_name` of each, or "". */
    const char *records;      /**< The folder that the command has the framework write into. */
    bool has_ranks;
};

/** One attempt at a test, or at a batch of them, with all that a keeper needs to know. */
struct job {
    step_list steps;
    struct job_batch batch;
    string_list suite_environment;   /**< Beneath each step's own. */
    string_list sharing_environment; /**< Beneath that: what it needs only beside other tests. */
    string_list run_environment;     /**< Above each step's own. */
    /** For ranks on several nodes, in place of that: entries with "NODE:" in front. */
    string_list node_environment;
    string_list wrapper;                  /**< Goes in front of each command. */
    struct time_limit limit;              /**< For all steps together. */
    struct instrument_choice instruments; /**< They need an `output_name`. */
    attachment_list attachments; /**< To copy into `output_folder`, if there is an `output_name`. */
    value_patterns values;       /**< For every step, above its own. */
    const char *profiler;        /**< One of GPU_PROFILERS; or NULL. */
    bool times_gpu;      /**< Of every step. It fails if none of them has any GPU activity. */
    bool may_lack_gpu;   /**< Then it does not fail, and only has no GPU time. */
    bool spans_nodes;    /**< Whatever its launcher, some ranks run elsewhere. */
    bool has_scratch;    /**< See STEP_SCRATCH. */
    bool reads_tags;     /**< See measure/usage/printed.h. */
    bool keeps_timeline; /**< Also without budgets. */
    bool is_debugged;    /**< A person is at work on it, so its budgets mean nothing. */
    double crowding;     /**< Above 1, it is sampled so many times less often. */
    unsigned cores;      /**< If not 0, the pool pins it to so many. */
    string_list core_variables; /**< These are then set to the list of the cores' numbers. */
    index_list cpus;            /**< What the pool has chosen. */
    uint64_t max_output;
    const char *output_folder;
    const char *output_name; /**< The file for output that the result cannot hold; or NULL. */
    bool keep_output;        /**< Keep that file whatever its size. */
    bool shows_progress;     /**< Write that file as the output comes, for the runner to read. */
    bool keeps_grace;        /**< Also when the runner is gone: it has something to give back. */
    bool on_terminal;        /**< Hand over tare's own standard streams, and capture nothing. */
    int group; /**< With that: a process group to join, instead of taking the foreground; or 0. */
};

/** Without `keep_output`, a longer output of a test that passes is not kept whole. */
#define JOB_MOST_KEPT_OF_A_PASS (4 << 20)

/** The name, for job_file(), of the folder that the job's instruments write to. */
#define JOB_LOGS "logs"

/** The absolute path for a file of this job's own, beside its output. It needs an `output_name`. */
const char *job_file(struct arena *arena, const struct job *job, const char *name);

enum message_kind {
    MESSAGE_JOB,
    MESSAGE_CANCEL, /**< End the job, with the usual grace. */
    MESSAGE_KILL,   /**< End it at once. */
    MESSAGE_RESULT,
};

struct message {
    enum message_kind kind;
    struct job job;
    /** With what the keeper knows: the verdict, the usage, the output and the leftovers. */
    struct result result;
    bool retires; /**< With a result: this keeper takes no more jobs. */
};
