/* The drivers. Each sees one request through, and cli/ calls one for each command.
 *
 * A driver returns false, with `err`, if it could not begin, so that no report has heard anything
 * yet. Otherwise `driver` has its ending. */
#pragma once

#include "drivers/driver.h"

bool drive_run(struct driver *driver, const struct request *request, struct error *err);
bool drive_list(struct driver *driver, const struct request *request, struct error *err);
bool drive_ci(struct driver *driver, const struct request *request, struct error *err);
bool drive_bench(struct driver *driver, const struct request *request, struct error *err);
bool drive_bisect(struct driver *driver, const struct request *request, struct error *err);
bool drive_ctest(struct driver *driver, const struct request *request, struct error *err);
bool drive_gvtester(struct driver *driver, const struct request *request, struct error *err);

bool drive_runs(struct driver *driver, const struct request *request, struct error *err);
bool drive_show(struct driver *driver, const struct request *request, struct error *err);
bool drive_compare(struct driver *driver, const struct request *request, struct error *err);
bool drive_submit(struct driver *driver, const struct request *request, struct error *err);

bool drive_measure(struct driver *driver, const struct request *request, struct error *err);
bool drive_init(struct driver *driver, const struct request *request, struct error *err);
bool drive_doctor(struct driver *driver, const struct request *request, struct error *err);
