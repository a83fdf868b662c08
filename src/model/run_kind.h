/* How a run of `tare run`, of `tare ci` and of `tare bench` differ. The store and the reports read
 * these properties, and never ask which command made a run. */
#pragma once

#include "model/event.h"

struct run_kind {
    /** Stages come first, so its tests are known only from EVENT_PLANNED on. */
    bool has_stages;
    /** Its results say how each test fared on one build. A debugger's do not. Only such a run
     * counts in a test's history, serves as a baseline, and can be merged with others. */
    bool has_verdicts;
    /** What it finds is a table of comparisons, even if that is empty. */
    bool has_comparisons;
};

const struct run_kind *run_kind(const struct run *run);
