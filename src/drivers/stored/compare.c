/* The driver of `tare compare`. */
#include "drivers/drivers.h"
#include "report/outcome.h"
#include "report/reports.h"
#include "store/load.h"

struct compare_job {
    struct reports reports;
    struct recording old;
    struct recording new;
};

static void warn_of_gaps(struct driver *driver, const struct run *run) {
    if (!run_is_complete(run)) {
        driver_warn(driver, "the run %s is not complete", run->id);
    }
    for (size_t i = 0; i < run->problems.count; i++) {
        driver_warn(driver, "in the run %s: %s", run->id, run->problems.items[i]);
    }
}

static bool report(struct driver *driver, struct compare_job *job, bool fail_on_missing,
                   struct error *err) {
    const struct run *new = &job->new.run;
    struct run_diff comparison = compare_runs(&driver->arena, &job->old, &job->new);
    warn_of_gaps(driver, &job->old.run);
    warn_of_gaps(driver, new);
    driver->fails = run_diff_fails(&comparison, fail_on_missing);
    const char *doubt = run_diff_doubt(&comparison);
    const struct stage *lost = run_diff_lost_stage(&comparison);
    if (lost) {
        driver_warn(driver, "in the run %s the stage %s did not succeed", new->id, lost->name);
    }
    return reports_compare(&job->reports, &comparison, &job->old, &job->new, fail_on_missing,
                           err) &&
           (driver->fails || !doubt ||
            FAIL(err, "the run %s %s, so it is not known to be no worse", new->id, doubt));
}

bool drive_compare(struct driver *driver, const struct request *request, struct error *err) {
    const char **words = request->operands.items;
    struct compare_job job = {0};
    bool ok = reports_open(&job.reports, &request->reports, driver->store, err);
    job.new.with_output = reports_compare_needs_output(&job.reports);
    ok = ok && load_reference(driver->store, words[0], &job.old, err) &&
         load_run(driver->store, words[1], &job.new, err) &&
         load_check_verdicts(&job.new.run, words[1], err);
    if (ok && !report(driver, &job, request->fail_on_missing, err)) {
        driver_fail(driver, err->message);
    }
    reports_close(&job.reports);
    recording_destroy(&job.new);
    recording_destroy(&job.old);
    return ok;
}
