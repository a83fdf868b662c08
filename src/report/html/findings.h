/* The checkers' findings of a run at their lines, for the source view of the HTML report. */
#pragma once

#include "base/table.h"
#include "measure/checkers/finding_places.h"
#include "model/event.h"

/** All that was found at one line, in the words of the first test by position. */
struct html_finding {
    struct finding_place place;
    size_t position;
    const char *test;
    size_t tests;
    size_t last_position;
    const char *report; /**< The file of that test's findings. */
};

/** Start with it zeroed. */
struct html_findings {
    struct arena arena;
    LIST(struct html_finding *) all;
    struct table by_place;

    const char *source; /**< The project's folder, or NULL. */
    const char *build;
    bool is_listed;
    struct table by_name; /**< The lists of the project's files that have each base name. */
};

void html_findings_add(struct html_findings *findings, const struct run *run,
                       const struct result *result);

/** Puts them in the order of their places. */
void html_findings_sort(struct html_findings *findings);

void html_findings_destroy(struct html_findings *findings);
