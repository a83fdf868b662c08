/* The XML file in which a framework records how each case ended. A test's output cannot get into it
 * but as text. A keeper reads it after a batch, and each framework says what its elements mean. */
#pragma once

#include "measure/frameworks/framework.h"

/** Of two records of one case, the later in this order counts. */
enum case_ending {
    CASE_PASSED,
    CASE_SKIPPED,
    CASE_UNTRIED, /**< It was selected, but its body was never entered. */
    CASE_UNFINISHED,
    CASE_FAILED,
};

struct recorded_case {
    const char *name;
    enum case_ending ending;
    double seconds;
    struct slice output; /**< What the framework has captured, or has said of the case. */
    bool is_reworded;    /**< Alone, the framework would have printed some of that in its words. */
    bool has_failed_check; /**< Which the case may have expected. */
};

struct record {
    LIST(struct recorded_case) cases;
    bool is_whole; /**< If not, it is cut short or malformed after those cases. */
};

/** The result lives in `arena`. */
struct record record_read(struct arena *arena, const struct framework *framework,
                          struct slice text);

/* For a framework's read_element(). */

/** An attribute of the element, or "". */
const char *record_attribute(const struct record_parser *parser, const char *name);

/** An attribute as a number that is not negative; else 0. */
double record_number(const struct record_parser *parser, const char *name);

/** The element is a case, so far unfinished. With `group`, its name is "group.name". */
struct recorded_case *record_begin_case(struct record_parser *parser, const char *group,
                                        const char *name);

/** The case that the element lies in, or NULL. */
struct recorded_case *record_case(const struct record_parser *parser);

/** The element's text goes into the output of that case. */
void record_keep_text(struct record_parser *parser);
