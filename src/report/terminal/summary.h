/* The closing lines of the terminal report. */
#pragma once

#include "model/event.h"
#include "report/screen.h"

struct summary_line {
    size_t position;
    enum status status;
    const char *id;
    const char *reason;
};

struct summary_section {
    LIST(struct summary_line) lines; /**< The first few. */
    size_t count;
};

/** A zeroed summary is ready for use. */
struct summary {
    struct arena arena;
    struct summary_section sections[CHANGE_COUNT]; /**< With no baseline, every failure broke. */
    const char *why_not_run;
    size_t with_leftovers;
};

void summary_observe(struct summary *summary, const struct event *event);
void summary_print(const struct summary *summary, struct screen *screen, const struct run *run);
void summary_destroy(struct summary *summary);
