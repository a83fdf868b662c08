/* On GitHub Actions: failures as annotations, and a summary of the job. */
#pragma once

#include "report/github/summary.h"

/** A zeroed one can be destroyed. */
struct github {
    int fd;              /**< Set this first: where the terminal report goes. */
    const char *verdict; /**< If set, it takes the place of the run's own. */
    bool is_bad;         /**< Whether that verdict is. */
    size_t errors;
    size_t warnings;
    struct github_summary summary;
};

/** It never fails, since nobody asked for it. */
struct listener github_listener(struct github *github);

void github_destroy(struct github *github);
