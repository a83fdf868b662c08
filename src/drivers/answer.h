/* The answer of a driver that has no run to report. It is made in memory, as text for people and as
 * JSON. */
#pragma once

#include "model/report_choice.h"
#include "report/destination.h"
#include "report/screen.h"

struct answer {
    struct screen screen;
    struct buffer json;
    struct arena arena;
    struct destination destination;
};

/** Fails if --json names a place that cannot be written. Close the answer either way. */
bool answer_open(struct answer *answer, const struct report_choice *reports, struct error *err);

/** Writes the screen, and the JSON if it was asked for. */
bool answer_give(struct answer *answer, struct error *err);

void answer_close(struct answer *answer);
