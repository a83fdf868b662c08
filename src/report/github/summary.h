/* The Markdown that GitHub shows on the page of a job. */
#pragma once

#include "base/buffer.h"
#include "report/bench_digest.h"

/** A zeroed summary is ready for use. */
struct github_summary {
    struct github_section {
        struct buffer text;
        size_t count;
    } sections[CHANGE_COUNT]; /**< With no baseline, every failure broke. CHANGE_NONE is flaky. */
    struct github_section secondary_failures;
    struct bench_digest digest;
};

void github_summary_observe(struct github_summary *summary, const struct event *event);

/** Appends to the file that $GITHUB_STEP_SUMMARY names, if it names one. */
bool github_summary_write(struct github_summary *summary, const struct run *run,
                          const char *verdict, struct error *err);

void github_summary_destroy(struct github_summary *summary);
