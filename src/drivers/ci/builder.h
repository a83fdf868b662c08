/* Takes one project through the stages of a build. `tare ci` has one builder, and `tare bench
 * --against` has one for each side. */
#pragma once

#include "drivers/ci/pipeline.h"
#include "drivers/ci/preset.h"
#include "drivers/driver.h"

/** It must not be moved once it is loaded. */
struct builder {
    /* The caller sets these. */
    struct driver *driver;
    /** Its first operand is the source. builder_check() gives it the project's settings. */
    struct request request;
    stage_list earlier; /**< The stages of the run that is continued. */
    /** Does the stage of the tests, if that is wanted. */
    void (*test)(void *context, struct stage *stage);
    void *context;

    struct project project;
    struct preset_choice presets;
    struct pipeline pipeline;
    bool wanted[STAGE_KINDS];
    const struct stage *update; /**< It is done before the run is stored. */
};

/** Loads the project, if asked after a pull, and chooses the stages, which will go to `stream`. If
 *  the project then has a `help`, that is all that was asked for. */
bool builder_load(struct builder *builder, struct stream *stream, struct error *err);

/** Whether the continued run has this step of the project's, and it has passed. */
bool builder_step_has_passed(const struct builder *builder, const struct project_step *step);

/** Finds out what can be known to fail before any stage starts. */
bool builder_check(struct builder *builder, struct error *err);

/** Emits the chosen stages. The stream's run must have its folder. */
void builder_run(struct builder *builder);

/** Writes what builder_run() would do. `tests` is the command that stands for their stage. */
void builder_describe(struct builder *builder, const struct build *build, const char *tests,
                      struct buffer *text);
