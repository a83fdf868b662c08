/* The answers of `tare show` across runs, for a screen and as JSON. */
#pragma once

#include "report/screen.h"
#include "store/history.h"

enum history_kind {
    HISTORY_OF_TEST,
    HISTORY_SLOWEST,
    HISTORY_FLAKY,
};

void history_print(const struct history *history, enum history_kind kind, struct screen *screen);

/** Appends a JSON array of the rows. */
void history_write_json(const struct history *history, enum history_kind kind, struct buffer *out);
