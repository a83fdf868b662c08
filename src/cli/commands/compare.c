/* `tare compare` */
#include "base/job_log.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/refusal.h"
#include "cli/reports.h"
#include "report/terminal/run_diff.h"
#include "store/load.h"
#include "store/store.h"

static const char USAGE[] =
    "Usage: tare compare [OPTIONS] OLD NEW\n"
    "\n"
    "Says what broke, was fixed, is new, is missing, fails in another way or changed\n"
    "its cost between two runs, and exits with 1 if something broke.\n"
    "\n" COMMON_RUN_HELP;

static const struct option options[] = {
    {.help = "Options"}, OPTION_FAIL_ON_MISSING, OPTION_JSON,
    OPTION_HTML,         OPTION_COLOUR,          OPTION_STATE_DIR,
};

struct compare_job {
    const struct common_settings *settings;
    struct reports reports;
    struct recording old;
    struct recording new;
    bool replays; /**< Whether a report listens to the new run. */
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

/* The page and GitHub get the new run, judged against the old one. */
static bool replay(struct compare_job *job, const struct run_diff *comparison, struct error *err) {
    struct reports *reports = &job->reports;
    struct stream stream = {0};
    reports->html.verdict = job->fails                   ? "WORSE"
                            : run_diff_doubt(comparison) ? "INCOMPLETE"
                                                         : "NO WORSE";
    reports->github.verdict = reports->html.verdict;
    reports->github.is_bad = job->fails || run_diff_doubt(comparison);
    reports->html.past.old = &job->old;
    reports_listen_for_browsers(reports, &stream);
    compare_replay(comparison, &job->new, job->settings->fail_on_missing, &stream);
    string_list troubles = stream.unheard.count ? stream.unheard : stream.run.problems;
    bool ok = !stream.broken || FAIL(err, "%s", troubles.items[troubles.count - 1]);
    stream_destroy(&stream);
    return ok;
}

static bool write_json(struct document *document, const struct run_diff *comparison,
                       struct error *err) {
    if (!document->destination.name) {
        return true;
    }
    run_diff_write_json(comparison, &document->text);
    return document_finish(document, "", err);
}

static bool report(struct arena *arena, struct compare_job *job, struct error *err) {
    const struct run *new = &job->new.run;
    struct screen *screen = &job->reports.terminal.screen;
    struct run_diff comparison = compare_runs(arena, &job->old, &job->new);
    warn_of_gaps(arena, &job->old.run);
    warn_of_gaps(arena, new);
    run_diff_print(&comparison, job->settings->fail_on_missing, screen);
    job->fails = run_diff_fails(&comparison, job->settings->fail_on_missing);
    const char *doubt = run_diff_doubt(&comparison);
    const struct stage *lost = run_diff_lost_stage(&comparison);
    if (lost) {
        command_warn(
            arena_format(arena, "in the run %s the stage %s did not succeed", new->id, lost->name));
    }
    return write_json(&job->reports.json, &comparison, err) &&
           (!job->replays || replay(job, &comparison, err)) && screen_flush(screen, err) &&
           (job->fails || !doubt ||
            FAIL(err, "the run %s %s, so it is not known to be no worse", new->id, doubt));
}

static int compare(struct arena *arena, const struct common_settings *settings) {
    string_list words = settings->arguments.operands;
    const char *store = store_locate(arena, settings->state_dir);
    struct compare_job job = {.settings = settings, .replays = settings->html || job_log_is_read()};
    struct error err;
    job.new.with_output = job.replays;
    bool ok = reports_open(&job.reports, settings, &err) &&
              (words.count == 2 || FAIL(&err, "give two runs, as in `tare compare last~1 last`")) &&
              load_reference(store, words.items[0], &job.old, &err) &&
              load_run(store, words.items[1], &job.new, &err);
    if (!ok) {
        refusal_tell(settings, err.message);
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
    if (common_parse_plain(&arena, USAGE, (option_table){options, COUNT_OF(options)}, words,
                           &settings, &code)) {
        code = compare(&arena, &settings);
    }
    arena_destroy(&arena);
    return code;
}
