/* The request: all that decides what runs and how it is judged, as one value.
 *
 * cli/ makes it from a command line, and a driver sees it through. It is plain data, so a driver
 * may copy it and change the copy, as a bench does for each of its sides. NULL, 0 and false mean
 * that nobody has chosen. */
#pragma once

#include "model/budget.h"
#include "model/build_settings.h"
#include "model/comparison.h"
#include "model/ctest_options.h"
#include "model/filter.h"
#include "model/gpu_options.h"
#include "model/gvtester_options.h"
#include "model/policy.h"
#include "model/report_choice.h"
#include "model/stage.h"

/** What an option is about. That decides whether it is part of a run's selection, and of the
 *  command that repeats one test. */
enum topic {
    TOPIC_OTHER,
    TOPIC_SUITE,      /**< How to read the suites, and how to build them. */
    TOPIC_SELECTION,  /**< Which tests to choose. */
    TOPIC_HOW_TO_RUN, /**< How one test is run. */
    TOPICS,
};

/** The request in words. Drivers store and quote them, and never parse them. */
struct spelling {
    const char *program;         /**< The name that tare was started by. */
    const char *command;         /**< "run". */
    string_list words;           /**< All that follows the command. */
    string_list options[TOPICS]; /**< The options among them, with their values. */
    bool has_dashes;             /**< Whether there is a "--". */
    bool wants_help;
    string_list warnings; /**< Of options that a later one overrides. */
};

struct suite_options {
    string_list test_dirs; /**< Further operands. */
    const char *tool;
    string_list tool_arguments;
    const char *match;
    const char *configuration;
    string_list step_files;
    const char *languages;
};

struct shard {
    const char *text; /**< "K/N"; NULL for no sharding. */
    size_t number;
    size_t total;
};

struct shuffle {
    bool on;
    uint64_t seed;
};

struct slurm_choice {
    bool on;
    bool asks; /**< For an allocation of its own, with these words for salloc. */
    string_list words;
};

/** Going back to a stored run. cli/ has already taken over that run's options. */
struct earlier_choice {
    bool resume;
    bool rerun_failed;
    const char *folder;    /**< Of the run that is resumed. */
    string_list failed;    /**< The tests whose latest result is a failure. */
    string_list listed;    /**< Those of them that were tests by being in a list. */
    const char *newest;    /**< The id of the newest run that was asked for those. */
    const char *continued; /**< The RUN that `tare ci` goes on with. */
    const char *typed_in;  /**< Where the project's options were typed, if they are that run's. */
    bool has_new_options;  /**< Some were typed now that may bear on that run's build. */
    bool differs;          /**< Some were typed now that its results were not made with. */
    const char *build_option; /**< One of those that only a new build can honour, or NULL. */
    bool finishes; /**< It is `tare ci --resume`, which repeats no stage that has passed. */
};

struct stage_choice {
    bool is_set;
    bool has[STAGE_KINDS];
};

struct ci_options {
    struct stage_choice stages;
    string_list defines; /**< -D in front of "--". */
    const char *lcov;
    bool pulls;
    bool submits;
};

/** Figures that are asked for together, and compared one by one. */
enum metric_group {
    GROUP_NONE,
    GROUP_BENCHMARKS,
    GROUP_VALUES, /**< Every measurement that has a direction. */
};

struct metric_choice {
    enum metric metric; /**< METRIC_KERNEL_SECONDS stands for each kernel by itself. */
    const char *name;   /**< As in a comparison. */
    bool more_is_better;
    bool lacks_direction;    /**< Only until the request is settled. */
    enum metric_group group; /**< With one, the metric is METRIC_PRINTED. */
    const char *framework;   /**< Of the benchmarks, if it is not to be found out. */
    struct own_threshold threshold;
};

struct named_threshold {
    const char *metric; /**< As it was typed. */
    double share;
};

typedef LIST(struct metric_choice) metric_list;

struct bench_options {
    struct bench terms;
    const char *threshold; /**< As it was typed, if it could be meant in two ways. */
    metric_list metrics;
    LIST(struct named_threshold) thresholds; /**< Settling gives them to the metrics. */
    const char *counter;                     /**< Of instructions; see model/instructions.h. */
    size_t count_jobs;
    bool explains;
    bool has_commands;
    const char *base_tool;
    const char *base_folder;
    const char *against;
    const char *options_from;  /**< The user's configured tree, or "none". */
    string_list build_command; /**< In place of CMake. */
};

/** `tare bisect` has these beside a bench's. Its one operand is the source. */
struct bisect_options {
    const char *good;
    const char *bad; /**< NULL if `good` is a range. */
    bool resumes;
    string_list words; /**< The options that bear on a step's verdict, and the project's own. */
};

struct count {
    bool is_set;
    int value;
};

/** For `tare show` and `tare runs`. */
struct history_options {
    const char *test;
    struct count slowest;
    bool flaky;
    bool drift;
    bool all_shards;
    struct count prune;
};

/** For `tare submit`, beside the dashboard's part of `struct build_settings`. */
struct submit_options {
    uint64_t most_failed_output;
    double timeout;
    struct count retries;
    double retry_delay;
    bool replaces;
    const char *change_id;
};

struct request {
    struct spelling spelling;
    string_list operands;
    string_list project_words; /**< What follows "--". */
    const char *state_dir;
    struct report_choice reports;
    bool dry_run; /**< Only says what it would do. */

    /* Which tests. */
    struct suite_options suites;
    struct build_settings build;
    struct filter filter;
    struct shard shard;
    struct earlier_choice earlier;

    /* How they run. */
    struct policy policy;
    struct shuffle shuffle;
    struct gpu_options gpus;
    const char *resource_file;
    string_list launcher;
    bool ranks_are_free; /**< As in ctest, those in a test's own command take no job slots. */
    bool builds_first;
    struct slurm_choice slurm;

    /* How the run is judged, and called. */
    const char *baseline;
    bool fail_on_missing;
    bool strict; /**< A setting that is not honoured is an error. */
    const char *name;

    /* What only one driver or two have. */
    struct ci_options ci;
    struct bench_options bench;
    struct bisect_options bisect;
    struct ctest_options ctest;
    struct gvtester_options gvtester;
    struct history_options history;
    struct submit_options submit;
    string_list profiles; /**< The files that `tare measure` is to read. */
};
