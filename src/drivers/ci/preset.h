/* Chooses the configure, build and test presets of a builder, and makes their settings the
 * request's and the project's. */
#pragma once

#include "drivers/driver.h"
#include "suites/ctest/presets.h"
#include "suites/project/project.h"

/** A zeroed one has none. */
struct preset_choice {
    const struct preset *of[PRESET_KINDS]; /**< Each may be NULL. */
    string_list own_environment;           /**< The project's, which wins over any preset's. */
    string_list passed_over[PRESET_KINDS]; /**< Notes on presets that might have been meant. */
};

/** Whether the settings name any preset. */
bool preset_is_named(const struct build_settings *settings);

bool preset_choose(struct arena *arena, const struct project *project, struct preset_choice *choice,
                   struct error *err);

/** Gives the project the configure preset's environment, and what the presets say of the build. */
void preset_complete_project(struct arena *arena, struct preset_choice *choice,
                             struct project *project);

/** Gives the request and the driver what the test preset says, unless the command line has said
 *  otherwise. It makes the folder of the preset's JUnit file. */
bool preset_complete_request(struct driver *driver, const struct preset_choice *choice,
                             const struct project *project, struct request *request,
                             struct error *err);

/** The project's whole environment for the work of that kind. */
string_list preset_environment(struct arena *arena, const struct preset_choice *choice,
                               enum preset_kind kind, const struct project *project);

/** Adds the fields of the chosen preset of that kind that are not honoured. */
void preset_note_ignored(struct arena *arena, const struct preset_choice *choice,
                         enum preset_kind kind, ignored_list *ignored);
