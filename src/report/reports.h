/* The table of reports, and the set of them that one command writes. Drivers open the set and add
 * it to their stream; cli/ reads the table for its flags. */
#pragma once

#include "report/report.h"

typedef LIST(const struct report_kind *const) report_table;

/** In the order in which they get each event. */
report_table reports_table(void);

/** The first spelling of the flag of each report in `scopes`: of all, or of those in `chosen`. */
string_list reports_flags(struct arena *arena, unsigned scopes, const struct report_choice *chosen);

/** Start with it zeroed. It can be closed at any time. */
struct reports {
    struct report_context context;
    struct arena arena;
    LIST(struct report *) open;
};

/** Fails now if it can be known that a report cannot be written. `store` has the earlier runs. */
bool reports_open(struct reports *reports, const struct report_choice *choice, const char *store,
                  struct error *err);

/** Fails if one of the reports cannot be made of this stored run. */
bool reports_fit(const struct report_choice *choice, const struct run *run, struct error *err);

void reports_listen(struct reports *reports, struct stream *stream);

/** Whether reports_compare() needs the output of the new run's tests. */
bool reports_compare_needs_output(const struct reports *reports);

/** Instead of reports_listen(): writes what `diff` has found between `old` and `new`. */
bool reports_compare(struct reports *reports, const struct run_diff *diff,
                     const struct recording *old, const struct recording *new, bool fail_on_missing,
                     struct error *err);

void reports_close(struct reports *reports);

/** Tells `message` to the reports that want to know why there is no run. It leaves alone `inputs`
 *  and the JSON file, which may be the only copy of a run. */
void reports_refuse(const struct report_choice *choice, string_list inputs, const char *message);
