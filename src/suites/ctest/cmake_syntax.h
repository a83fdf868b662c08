/* The syntax of the CMake language: commands, their arguments, and lists. For every reader of a
 * CMake file: here, in `tare init` and `tare ci`, and for CDash. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/slice.h"

enum cmake_quoting {
    CMAKE_UNQUOTED,
    CMAKE_QUOTED,
    CMAKE_BRACKETED,
};

/** The text is as written, without its quotes or brackets. */
struct cmake_argument {
    enum cmake_quoting quoting;
    struct slice text;
};

struct cmake_command {
    const char *name; /**< In lower case; NULL at the end of the file. */
    size_t line;
    LIST(struct cmake_argument) arguments;
    bool unusual; /**< It has nested parentheses or legacy quoting, so its arguments are unsure. */
};

/** Start with `rest` set to a file's text, with LF line ends, and `line` set to 1. */
struct cmake_parser {
    struct slice rest;
    size_t line;
};

/** Reads the next command into `arena`. On failure `command->line` is the place. */
bool cmake_next_command(struct cmake_parser *parser, struct arena *arena,
                        struct cmake_command *command, struct error *err);

/** Pushes the elements of a CMake list that are not empty. */
void cmake_split_list(struct arena *arena, const char *list, string_list *elements);

/** Roughly the bytes that `text` takes in memory once it is split as a list. */
size_t cmake_list_cost(struct slice text);

/** Whether ctest takes `value` for true. */
bool cmake_is_on(const char *value);
