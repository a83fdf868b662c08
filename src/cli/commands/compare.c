/* `tare compare` */
#include "base/memory.h"
#include "cli/command.h"
#include "cli/options/common.h"
#include "report/outcome.h"
#include "store/load.h"
#include "store/store.h"

static const char USAGE[] =
    "Usage: tare compare [OPTIONS] OLD NEW\n"
    "\n"
    "Says what broke, was fixed, is new, is missing, fails in another way or changed\n"
    "its cost between two runs, and exits with 1 if something broke.\n"
    "\n" COMMON_RUN_HELP;

static const struct option options[] = {
    {.help = "Options"}, OPTION_FAIL_ON_MISSING, OPTION_REPORTS(REPORT_OF_ANY),
    OPTION_COLOUR,       OPTION_STATE_DIR,
};

struct compare_job {
    const struct common_settings *settings;
    struct reports reports;
    struct recording old;
    struct recording new;
    bool fails;
};

static void warn_of_gaps(struct arena *arena, const struct run *run) {
    if (!run_is_complete(run)) {
        command_warn(arena_format(arena, "the run %s is not complete", run->id));
    }
    for (size_t i = 0; i < run->problems.count; i++) {
        command_warn(arena_format(arena, "in the run %s: %s", run->id, run->problems.items[i]));
    }
}

static bool report(struct arena *arena, struct compare_job *job, struct error *err) {
    const struct run *new = &job->new.run;
    struct run_diff comparison = compare_runs(arena, &job->old, &job->new);
    warn_of_gaps(arena, &job->old.run);
    warn_of_gaps(arena, new);
    job->fails = run_diff_fails(&comparison, job->settings->fail_on_missing);
    const char *doubt = run_diff_doubt(&comparison);
    const struct stage *lost = run_diff_lost_stage(&comparison);
    if (lost) {
        command_warn(
            arena_format(arena, "in the run %s the stage %s did not succeed", new->id, lost->name));
    }
    return reports_compare(&job->reports, &comparison, &job->old, &job->new,
                           job->settings->fail_on_missing, err) &&
           (job->fails || !doubt ||
            FAIL(err, "the run %s %s, so it is not known to be no worse", new->id, doubt));
}

static int compare(struct arena *arena, const struct common_settings *settings) {
    string_list words = settings->arguments.operands;
    const char *store = store_locate(arena, settings->state_dir);
    struct compare_job job = {.settings = settings};
    struct error err;
    bool ok = reports_open(&job.reports, &settings->reports, store, &err);
    job.new.with_output = reports_compare_needs_output(&job.reports);
    ok = ok &&
         (words.count == 2 || FAIL(&err, "give two runs, as in `tare compare last~1 last`")) &&
         load_reference(store, words.items[0], &job.old, &err) &&
         load_run(store, words.items[1], &job.new, &err);
    if (!ok) {
        reports_refuse(&settings->reports, words, err.message);
    }
    ok = ok && report(arena, &job, &err);
    reports_close(&job.reports);
    recording_destroy(&job.new);
    recording_destroy(&job.old);
    return !ok ? command_fail(err.message) : job.fails ? EXIT_TEST_FAILED : EXIT_ALL_WELL;
}

int command_compare(const char *program, string_list words) {
    (void)program;
    struct arena arena = {0};
    struct common_settings settings = {0};
    int code = EXIT_ALL_WELL;
    if (common_parse_plain(&arena, USAGE,
                           common_with_reports(&arena, (option_table){options, COUNT_OF(options)}),
                           words, &settings, &code)) {
        code = compare(&arena, &settings);
    }
    arena_destroy(&arena);
    return code;
}
