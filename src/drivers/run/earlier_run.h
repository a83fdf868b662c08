/* --rerun-failed and --resume: going back to a stored run. */
#pragma once

#include "drivers/run/session.h"

/** Finds and reads the run, and takes from it what the command line leaves out. If there is
 *  nothing to resume it says so, and leaves the session to run everything. */
bool earlier_run_load(struct session *session, struct error *err);

/** For --rerun-failed: narrows the filter to the catalog's tests that failed. */
bool earlier_run_failures(struct session *session, struct error *err);

/** For --resume: the tests that have yet to run, with their fixtures; also sets `places`. */
bool earlier_run_remainder(struct session *session, test_list *tests, struct error *err);
