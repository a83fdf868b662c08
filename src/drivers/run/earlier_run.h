/* Going back to a stored run: which one a request means, and which tests that leaves to do. cli/
 * asks for the run, to take over its options; test_set.c asks for the tests. */
#pragma once

#include "drivers/driver.h"
#include "model/catalog.h"

/** Whether the request names its suite, and so needs no stored run to say which it is. */
bool earlier_run_is_named(const struct request *request);

/** The outline of the run that --rerun-failed means. */
bool earlier_run_to_rerun(struct driver *driver, const struct request *request, struct run *run,
                          struct error *err);

/** The outline of the run that --resume means. If that is complete, or `run->id` is NULL, there is
 *  nothing to resume, and a warning has said so. */
bool earlier_run_to_resume(struct driver *driver, const struct request *request, struct run *run,
                           struct error *err);

/** Reads the run that `ci --continue` or `ci --resume` means into `driver->continued`. With nothing
 *  to resume it warns, and leaves that empty. */
bool earlier_run_to_continue(struct driver *driver, const struct request *request,
                             struct error *err);

/** The run's tests, if a list chose them: a file that was a test by being listed is still one. */
string_list earlier_run_listed(struct arena *arena, const struct run *run);

/** Sets `failed`, by index in the catalog. Fails if no test is. */
bool earlier_run_failures(const struct recording *earlier, struct catalog *catalog,
                          const bool **failed, struct error *err);

/** The tests that have yet to run, with their fixtures, and the position of each in that run. */
bool earlier_run_remainder(const struct recording *earlier, struct catalog *catalog,
                           test_list *tests, size_t **places, struct error *err);
