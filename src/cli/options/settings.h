/* The options of `run`, which `list` takes too. */
#pragma once

#include "cli/options/common.h"
#include "engine/engine.h"
#include "machine/gpus.h"
#include "plan/select.h"
#include "suites/project/settings.h"
#include "suites/reader.h"

enum {
    SETTINGS_MOST_JOBS = 65536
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

struct settings {
    struct common_settings common;
    string_list test_dirs;
    struct reader_options reader;
    struct build_settings build;
    struct filter filter;
    struct shard shard;
    struct shuffle shuffle;
    struct policy policy; /**< `jobs` is 0 if no -j was given. */
    struct slurm_choice slurm;
    const char *resource_file;
    struct gpu_options gpus;
    string_list launcher;
    bool rerun_failed;
    bool resume;
    const char *baseline;
    const char *name;
};

/** The settings of an empty command line. */
struct settings settings_defaults(void);

option_table settings_options(void);

/** Fails if options were given that do not go together. */
bool settings_check(const struct settings *settings, struct error *err);

/** Parses a command line that was not just typed, and so asks for no help. */
bool settings_parse(struct settings *settings, struct arena *arena, string_list words,
                    struct error *err);

struct operand {
    const char *prefix; /**< The NAME of NAME=PATH, or NULL. */
    const char *path;
};

typedef LIST(struct operand) operand_list;

/** The suites that the command line names, or else the current folder. */
operand_list settings_operands(const struct settings *settings, struct arena *arena);

/** The same, each in one spelling whatever the current folder, with its configuration. */
string_list settings_suites(const struct settings *settings, struct arena *arena);

/** Parses a value of -j: none, or an empty one, is every CPU, and 0 is no limit. */
bool settings_parse_jobs(const char *value, unsigned *jobs, struct error *err);
