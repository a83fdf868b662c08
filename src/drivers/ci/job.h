/* One `tare ci`, as its parts share it. */
#pragma once

#include "cli/options/ci_settings.h"
#include "drivers/ci/pipeline.h"
#include "drivers/run/runner.h"

struct ci_job {
    struct ci_settings settings;
    struct session session;
    struct runner runner;
    struct project project;
    const char *project_file; /**< NULL if there is none. */
    struct pipeline pipeline;
    struct build build;
    bool wanted[STAGE_KINDS];
    const struct stage *update; /**< It is done before the run is stored. */

    /* For --continue. */
    struct recording continued;
    const char *typed_in; /**< Where the project's options were typed, if they are that run's. */
    bool has_new_options; /**< Some were typed now that may bear on the build. */
    bool extends;         /**< The stages go into that run's own log, not into a copy. */
};

/* ci_continue.c */

/** Reads the run of --continue or --resume, and takes over its options. */
bool ci_continue_load(struct ci_job *job, struct error *err);
/** Once the stages are chosen: opens that run's log again, or stores a new run. */
bool ci_continue_begin(struct ci_job *job, struct error *err);
/** Emits the start of the run and what it has from before. */
void ci_continue_replay(struct ci_job *job);

/* ci_prepare.c */

/** Loads the project, if asked after a pull, and chooses the stages. */
bool ci_prepare_project(struct ci_job *job, struct error *err);
/** Describes the build, and finds out what can be known to fail before any stage starts. */
bool ci_prepare_build(struct ci_job *job, struct error *err);

/* ci_stages.c */

/** Emits the chosen stages, the tests among them. */
void ci_stages_run(struct ci_job *job);
/** What --dry-run prints. */
void ci_stages_describe(struct ci_job *job, struct buffer *text);
