/* Reads what sanitizers, valgrind and compute-sanitizer write, and counts the defects by kind. A
 * keeper calls it on the files that a checked test leaves. */
#pragma once

#include "base/buffer.h"
#include "model/attachment.h"

/* What valgrind is told to write around each error. */
#define FINDINGS_OPENING "tare-error-begin"
#define FINDINGS_CLOSING "tare-error-end"

enum {
    FINDINGS_MOST_TEXT = 4 << 20
};

enum findings_source {
    FINDINGS_SANITIZER,
    FINDINGS_OUTPUT, /**< A test's own output, which may have sanitizers' reports in it. */
    FINDINGS_VALGRIND,
    FINDINGS_COMPUTE_SANITIZER,
};

/** Start with it zeroed, and `arena` set. */
struct findings {
    struct arena *arena;
    defect_list defects;
    size_t count;
    struct buffer text;  /**< The reports, up to FINDINGS_MOST_TEXT. */
    const char *failure; /**< The first line in which a tool says that it could not do its work. */
    size_t finished;     /**< The logs of memory checkers that go on to their summary. */

    /* Of the text that is being read. */
    enum findings_source source;
    struct buffer line;
    struct buffer report;
    const char *kind; /**< Of the report; NULL until it is known. */
    size_t count_before;
    bool in_report;
    bool has_ended;
    bool is_system_program;
};

/** Each text is begun, fed in pieces of any size, and ended. Long lines are cut. */
void findings_begin(struct findings *findings, enum findings_source source);
void findings_feed(struct findings *findings, struct slice bytes);
void findings_end(struct findings *findings);

/** "heap-buffer-overflow, Memory Leak (3 times)" */
const char *findings_describe(const struct findings *findings);

/** The defects and the failure stay, in the arena. */
void findings_destroy(struct findings *findings);

/** Whether `text` starts with the path of a program that belongs to the system. */
bool findings_is_system_program(const char *text);
