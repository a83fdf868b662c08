/* Going back to a stored run: --resume, --rerun-failed and --continue all start from the request
 * that the run had, and lay the typed options over it by their topics. For `run`, `list` and `ci`.
 */
#pragma once

#include "cli/options/options.h"
#include "drivers/driver.h"

/** For --resume and --rerun-failed. Afterwards `request->earlier` has the run's folder, and says
 *  `resume` only if there is something to resume. `table` is that of `tare run`. */
bool inherit_run(struct driver *driver, option_table table, struct request *request,
                 struct error *err);

/** For `ci --continue` and `ci --resume`. `table` is that of `tare ci`. */
bool inherit_build(struct driver *driver, option_table table, struct request *request,
                   struct error *err);
