/* The stages that CMake does, configuring and building, for the builder. */
#pragma once

#include "drivers/ci/pipeline.h"

enum {
    CMAKE_WORDS_OF_PLACES = 5 /**< cmake -S SOURCE -B FOLDER */
};

/** Fails if a program or an initial cache is missing that the stages up to the build need. */
bool cmake_check_programs(const struct project *project, struct error *err);

/** tare's own script would displace one that a preset has CMake read before project(). This makes
 *  that one a define of the project's, which tare's script reads. */
void cmake_keep_include(struct arena *arena, struct project *project, string_list preset_variables);

string_list cmake_configure_command(struct arena *arena, const struct project *project);
string_list cmake_build_command(struct arena *arena, const struct project *project);

/** The configuration that a multi-config build folder is built and tested in; else NULL. */
const char *cmake_configuration(struct arena *arena, const struct project *project);

/** The configuration that any build folder is built in, or NULL. */
const char *cmake_built_type(struct arena *arena, const struct project *project);

void cmake_configure(struct pipeline *pipeline, struct stage *stage);
void cmake_build(struct pipeline *pipeline, struct stage *stage);
