/* Tells the builder what a CMake preset means, as CMake itself works it out. */
#pragma once

#include "drivers/ci/pipeline.h"

struct preset {
    const char *folder;    /**< Its binaryDir, or NULL. */
    string_list variables; /**< NAME=VALUE, without their types. */
    string_list environment;
};

/** Asks about the project's preset. It configures nothing. */
bool preset_read(struct pipeline *pipeline, struct preset *preset, struct error *err);
