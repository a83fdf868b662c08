/* What the builder's stages share: how each begins, runs its commands, and ends. */
#pragma once

#include "base/buffer.h"
#include "drivers/ci/machine_memory.h"
#include "suites/ctest/settings.h"
#include "suites/project/project.h"

/** Start with the first four fields set. The arena must last as long as the stream. */
struct pipeline {
    struct arena *arena;
    struct pool *pool;
    struct stream *stream;
    const struct project *project;

    struct ctest_settings settings; /**< The build tree's, from the build stage on. */
    struct machine_memory sampler;
    double stage_start;
    unsigned files; /**< Numbers the files that stages leave in the run's folder. */
};

/** A stage that has passed so far. With no `name` it has its kind's. */
struct stage *pipeline_begin(struct pipeline *pipeline, enum stage_kind kind, const char *name);

/** Completes the stage's time and memory. */
void pipeline_end(struct pipeline *pipeline, struct stage *stage);

void pipeline_emit(struct pipeline *pipeline, const struct stage *stage);

/** Gives the stage a status, and `reason`, which is copied. Returns false. */
bool pipeline_settle(struct pipeline *pipeline, struct stage *stage, enum status status,
                     const char *reason);

/** Tells the terminal what the stage is doing. */
void pipeline_show(struct pipeline *pipeline, const struct stage *stage, struct slice activity);

/** Runs the stage's main command, in the project's environment and with live progress. Its whole
 *  output is kept with the run. Returns whether it succeeded. */
bool pipeline_run(struct pipeline *pipeline, struct stage *stage, struct step step, double timeout);

/** ask_program() in the project's environment, with no time limit and a git that asks nothing. */
bool pipeline_ask(struct pipeline *pipeline, const char *folder, string_list command,
                  struct buffer *answer, struct error *err);

/** A path in the run's folder that no file has. */
const char *pipeline_new_file(struct pipeline *pipeline, const char *name);

/** Copies a file into the run's folder, as an attachment of the stage. */
bool pipeline_attach(struct pipeline *pipeline, struct stage *stage, struct attachment attachment,
                     struct error *err);
