/* The options of `bench`: its own, and those of `run` and `ci` that make sense for it. */
#pragma once

#include "cli/options/ci_settings.h"
#include "drivers/bench/metric.h"

struct bench_settings {
    struct ci_settings ci;
    struct bench terms;
    metric_list metrics;
    bool has_commands;
    const char *base_tool;
    const char *base_folder;
    const char *against;
    string_list warnings; /**< About options that may not mean what the user meant. */
};

struct bench_settings bench_settings_defaults(void);

/** The table for that command line. */
option_table bench_settings_options(struct arena *arena, string_list words);

/** Fails if options were given that do not go together. Fills in the usual metrics. */
bool bench_settings_complete(struct bench_settings *settings, struct arena *arena,
                             struct error *err);
