/* Going back to a stored run: which one a request means, and which tests that leaves to do. cli/
 * asks for the run, to take over its options; test_set.c asks for the tests. */
#pragma once

#include "drivers/driver.h"
#include "model/catalog.h"

/** Whether the request names its suite, and so needs no stored run to say which it is. */
bool earlier_run_is_named(const struct request *request);

/** Whether it is one of `tare ci`. */
bool earlier_run_wants_build(const struct request *request);

/** Whether the run is of `tare ci` if the request is, and else of `tare run`. */
bool earlier_run_is_of_command(const struct request *request, const struct run *run);

/** Whether the run is of one of these two, so that there is a request to go back to. */
bool earlier_run_has_request(const struct run *run);

/** The run's request. For one that was stored without, this is made from its command line. */
struct stored_request earlier_run_request(struct arena *arena, const struct run *run);

/** Whether the relative paths of that request start in the current folder. */
bool earlier_run_is_from_here(struct arena *arena, const struct run *run);

/** What the run's --baseline meant, in words that are good anywhere; or NULL. */
const char *earlier_run_baseline(struct arena *arena, const struct run *run);

/** A copy with no tests, stages or problems, which still tells whether the run is complete. */
struct run earlier_run_copy(struct arena *arena, const struct run *run);

/** Reads the whole log in `folder`, and gives such a copy. */
bool earlier_run_read(struct arena *arena, const char *folder, struct run *run, struct error *err);

/** The outline of the run that --resume means. If that is complete, or `run->id` is NULL, there is
 *  nothing to resume, and a warning has said so. */
bool earlier_run_to_resume(struct driver *driver, const struct request *request, struct run *run,
                           struct error *err);

/** Reads the RUN that `tare ci` goes on with into `driver->continued`. */
bool earlier_run_to_continue(struct driver *driver, const char *word, struct error *err);

/** Whether a list chose the run's tests: a file that was a test by being listed is still one. */
bool earlier_run_had_list(const struct run *run);

/** Fails if there are no `failed` tests. `newest` is the id of the run that the message names. */
bool earlier_run_check_failed(string_list failed, const char *newest, struct error *err);

/** Sets `failed`, by index in the catalog. Fails if no test is. */
bool earlier_run_failures(const struct earlier_choice *earlier, struct catalog *catalog,
                          const bool **failed, struct error *err);

/** The tests that have yet to run, with their fixtures, and the position of each in that run.
 *  Unless a filter has left some out, it fails if the catalog has more than the run. */
bool earlier_run_remainder(const struct recording *earlier, bool is_filtered,
                           struct catalog *catalog, test_list *tests, size_t **places,
                           struct error *err);
