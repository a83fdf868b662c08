/* What one line of a build's output says, for diagnostics.c. */
#pragma once

#include "base/slice.h"

enum line_kind {
    LINE_PLAIN,
    LINE_ERROR,
    LINE_WARNING,
    LINE_SUMMARY, /**< An error that only repeats an earlier one: "ld returned 1 exit status". */
    LINE_PLACE,   /**< Only a place: gfortran's message follows some lines later. */
};

struct diagnostic_line {
    enum line_kind kind;
    struct slice file; /**< Empty if it names none. */
    size_t line;
    bool lacks_place;    /**< It is a message in gfortran's form. */
    bool is_from_source; /**< A relative file is below the source folder, not the build's. */
};

/** `text` has no line end and no colour codes. */
struct diagnostic_line diagnostic_line_read(const char *text);

/** What the start of `text` says: "error:", or nvcc's "warning #177-D:" and "fatal   :". */
enum line_kind diagnostic_line_severity(const char *text);
