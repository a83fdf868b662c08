/* The report for people. A terminal gets a progress line and what needs attention; a pipe gets a
 * plain line for every test. */
#pragma once

#include "model/event.h"
#include "report/bench_digest.h"
#include "report/screen.h"
#include "report/terminal/summary.h"

enum verbosity {
    VERBOSITY_NORMAL,
    VERBOSITY_QUIET,   /**< Only failures and the summary. */
    VERBOSITY_VERBOSE, /**< Every test, with all its output. */
};

/** Start with `screen` initialised and the two settings made. */
struct terminal {
    struct screen screen;
    enum verbosity verbosity;
    bool shared; /**< A debugger writes there too: no progress line, and no line held back. */
    struct summary summary;
    struct bench_digest digest; /**< Takes its place in a bench. */
    double last_activity; /**< When in the current stage a pipe last got a line of progress. */
};

struct listener terminal_listener(struct terminal *terminal);

void terminal_destroy(struct terminal *terminal);
