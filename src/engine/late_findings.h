/* What checkers say of a process after its test has been judged: a fixture's server, say. The
 * engine calls it. */
#pragma once

#include "model/event.h"
#include "process/job.h"

struct late_test {
    const char *id;
    const char *logs;
    size_t known; /**< The defects that its result has. */
};

typedef LIST(struct late_test) late_tests;

/** Remembers a checked job whose `result` has leftovers. The list lives in the stream's arena. */
void late_findings_expect(late_tests *tests, struct stream *stream, const char *id,
                          const struct job *job, const struct result *result);

/** The same for a `result` in the log of the run in `folder`, which is being resumed. */
void late_findings_recall(late_tests *tests, struct stream *stream, const char *folder,
                          const struct result *result);

/** Emits a problem for each test whose logs have gained a defect, and removes the logs. The
 * file that it leaves in their place makes a resumed run emit the problem again. */
void late_findings_report(late_tests tests, struct stream *stream,
                          const struct instrument_choice *choice);
