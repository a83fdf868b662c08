/* A run that is being made: its stream of events, with the log and the reports that listen to it.
 * Every driver that stores a run has one, and calls these functions in their order here. */
#pragma once

#include "drivers/run/execution.h"
#include "report/reports.h"
#include "store/log.h"

/** Start with the first two fields set. */
struct live_run {
    struct driver *driver;
    const struct request *request;

    struct stream stream;
    struct log log;
    struct reports reports;
    struct recording baseline;
    bool resumes;
    struct recording earlier; /**< If it does: the part that is stored already. */
};

/** Makes it the rest of the stored run in `folder`. Fails if that is still going. */
bool live_run_reopen(struct live_run *live, const char *folder, struct error *err);

/** Describes the run but for its tests. `source` is the folder whose commit it is of. */
void live_run_describe(struct live_run *live, const char *source);

/** Fails, naming `flag`, if `earlier` is of another commit. */
bool live_run_check_commit(const struct live_run *live, const char *flag, const struct run *earlier,
                           struct error *err);

/** A driver that has reports of its own leaves this out. */
bool live_run_open_reports(struct live_run *live, struct error *err);

/** Describes the execution's tests, gives them their baseline, and prepares the execution. A driver
 *  whose tests are known only later calls it then, and emits EVENT_PLANNED. */
bool live_run_plan(struct live_run *live, struct execution *execution, struct error *err);

/** Creates the run in the store, or goes on with it. The log listens first, then the reports. */
bool live_run_begin(struct live_run *live, struct error *err);

/** Emits the start, or the earlier part. `execution` is NULL if none has been planned. */
void live_run_start(struct live_run *live, struct execution *execution);

/** Emits the end, and gives the driver its ending. */
void live_run_finish(struct live_run *live);

/** Closes the reports, and then completes the log. Call it however far the run got. */
void live_run_close(struct live_run *live);
