/* What a folder holds that a project file could describe. init.c writes the file from it. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/** An option() of CMakeLists.txt. */
struct cmake_option {
    const char *variable;
    const char *help;
    bool is_on;
};

/** Paths are relative to the folder. */
struct survey {
    const char *name;
    bool has_cmake;
    bool has_presets;
    const char
        *cmake_below; /**< If it has no CMakeLists.txt: the topmost folder that has; or NULL. */
    const char *build_folder; /**< One that is configured from this folder; or NULL. */
    LIST(struct cmake_option) options;
    string_list *by_format;  /**< The test files of each row of suite_formats. */
    string_list scripts;     /**< Executable files that are named as tests are. */
    string_list passed_over; /**< Scripts that are named so, but cannot be executed. */
    string_list make_targets;
    bool is_partial; /**< There were more than SURVEY_MOST_FILES. */
};

enum {
    SURVEY_MOST_FILES = 100000
};

/** `folder` is absolute. What cannot be read is passed over. */
struct survey survey_folder(struct arena *arena, const char *folder);
