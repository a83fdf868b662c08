/* Which of the suites' tests a request asks for. plan/select.c applies it. */
#pragma once

#include "base/list.h"

/** A zeroed filter selects everything. Patterns are in CMake's dialect, with ctest's meanings. */
struct filter {
    string_list include;        /**< -R: the last one counts. */
    string_list exclude;        /**< -E: likewise. */
    string_list labels;         /**< -L: each must match one of a test's labels. */
    string_list exclude_labels; /**< -LE: a test is left out if each matches one of its labels. */
    string_list tags;           /**< --tags: each expression must hold for a test's labels. */
    string_list only_files;     /**< If there are any, only the tests listed there are selected. */
    string_list ignore_files;   /**< The tests listed there are not. */
    bool needs_one_enabled;     /**< Disabled tests alone count as none. */
    bool alone;                 /**< Neither fixtures nor dependencies are added. */
};
