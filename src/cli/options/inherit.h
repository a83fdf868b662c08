/* Going back to a stored run: --resume, --rerun-failed and --continue all start from the request
 * that the run had, and lay the typed options over it. For `run`, `list` and `ci`. */
#pragma once

#include "cli/options/options.h"
#include "drivers/driver.h"

/** Each command can go back to runs of the other. */
struct inherit_tables {
    option_table of_run;
    option_table of_ci;
};

/** Whether the request has one of the three options. */
bool inherit_is_asked(const struct request *request);

/** Afterwards `request->earlier` says `resume` only if `tare run` has something to resume, and
 *  `driver->continued` has the run that `tare ci` goes on with. */
bool inherit_request(struct driver *driver, struct inherit_tables tables, struct request *request,
                     struct error *err);
