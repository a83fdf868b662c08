#include "drivers/run/live_run.h"

#include "base/text.h"
#include "drivers/run/git.h"
#include "drivers/run/standing_failures.h"
#include "model/suite_path.h"
#include "os/path_lookup.h"
#include "plan/select.h"
#include "report/cdash/cdash.h"
#include "report/secret.h"
#include "report/terminal/view.h"
#include "store/load.h"
#include "store/store.h"
#include "suites/ctest/settings.h"

bool live_run_reopen(struct live_run *live, const char *folder, struct error *err) {
    live->resumes = true;
    live->earlier.with_output = true;
    return log_reopen(&live->log, &live->driver->arena, folder, err) &&
           load_log(folder, &live->earlier, err);
}

static struct stored_request store_request(struct arena *arena, const struct request *request) {
    const char *baseline = request->baseline;
    const char *typed_in = request->earlier.typed_in;
    struct stored_request stored = {
        .cwd = typed_in ? typed_in : path_absolute(arena, "."),
        .baseline = baseline && path_exists(baseline) ? path_absolute(arena, baseline) : NULL,
    };
    for (size_t i = 0; i < request->spelling.words.count; i++) {
        const char *typed = request->spelling.words.items[i];
        const char *word = cdash_hide_secrets(arena, typed);
        LIST_PUSH(arena, &stored.words, word);
        STRINGS_ADD(arena, &stored.withheld, strcmp(word, typed) != 0 ? word : NULL);
    }
    return stored;
}

static const char *build_type_of(struct arena *arena, const struct request *request,
                                 string_list suites) {
    string_list folders = STRINGS_NEW(arena, request->build.folder);
    string_list types = STRINGS_NEW(arena, request->build.type);
    for (size_t i = 0; i < suites.count; i++) {
        LIST_PUSH(arena, &folders, suite_path(arena, suites.items[i]));
    }
    for (size_t i = 0; !request->build.type && i < folders.count; i++) {
        const char *tree = ctest_find_cache(arena, path_absolute(arena, folders.items[i]));
        const char *type = tree ? ctest_read_cache(arena, tree, "CMAKE_BUILD_TYPE") : NULL;
        STRINGS_ADD(arena, &types, type && !type[0] ? "None" : type);
    }
    strings_sort_unique(&types);
    return types.count ? text_repair(arena, slice_of(strings_join(arena, types, " and "))).data
                       : NULL;
}

void live_run_describe(struct live_run *live, const char *source) {
    const struct spelling *spelling = &live->request->spelling;
    struct arena *arena = &live->driver->arena;
    struct run *run = &live->stream.run;
    run->name = live->request->name;
    run->cwd = path_absolute(arena, ".");
    STRINGS_ADD(arena, &run->command, spelling->program, spelling->command);
    run->request = store_request(arena, live->request);
    strings_extend(arena, &run->command, run->request.words);
    run->debugged = live->request->policy.debugger.count > 0;
    run->shard = live->request->shard.text;
    run->selection = spelling->options[TOPIC_SELECTION];
    run->suites = test_set_suites(arena, live->request);
    run->build_type = build_type_of(arena, live->request, run->suites);
    git_describe(live->driver->pool, arena, source, run);
}

bool live_run_check_commit(const struct live_run *live, const char *flag, const struct run *earlier,
                           struct error *err) {
    const struct run *now = &live->stream.run;
    return !earlier->commit || !now->commit || strcmp(earlier->commit, now->commit) == 0 ||
           FAIL(err,
                "%s: the run %s is of commit %s, and this is %s; check that out, or run without %s",
                flag, earlier->id, view_commit(earlier->commit, false).text,
                view_commit(now->commit, false).text, flag);
}

bool live_run_open_reports(struct live_run *live, struct error *err) {
    bool ok = reports_open(&live->reports, &live->request->reports, live->driver->store, err);
    live->reports.context.shares_terminal = live->request->policy.debugger.count > 0;
    live->reports.context.baseline = &live->baseline;
    return ok;
}

static void describe_tests(struct live_run *live, const struct execution *execution) {
    const struct request *request = live->request;
    const struct instrument_choice *instruments = &execution->work.instruments;
    struct arena *arena = &live->driver->arena;
    struct run *run = &live->stream.run;
    test_list tests = execution->tests->graph.tests;
    run->shard = request->shard.text;
    run->shard_of = execution->tests->shard_of;
    run->selection = request->spelling.options[TOPIC_SELECTION];
    run->shuffled = request->shuffle.on;
    run->seed = request->shuffle.seed;
    run->fail_on_missing = request->fail_on_missing;
    run->checker = instruments->memcheck ? instruments->memcheck : instruments->sanitizer;
    run->tests = test_ids(arena, tests);
    run->test_suites = (string_list){0};
    for (size_t i = 0; i < tests.count; i++) {
        LIST_PUSH(arena, &run->test_suites, tests.items[i]->suite->name);
    }
}

/* Tests are matched against all that the suites have, so one that is only not selected is not
 * missing. */
static bool load_baseline(struct live_run *live, const struct execution *execution,
                          struct error *err) {
    struct driver *driver = live->driver;
    struct arena *arena = &driver->arena;
    struct run *run = &live->stream.run;
    test_list tests = execution->tests->graph.tests;
    const struct recording *baseline = &live->baseline;
    const char *word = live->request->baseline;
    if (!load_reference(driver->store, word, &live->baseline, err)) {
        return FAIL_AT(err, "--baseline");
    }
    bool is_stored = baseline->run.folder && path_is_same(path_folder(arena, baseline->run.folder),
                                                          path_join(arena, driver->store, "runs"));
    run->baseline = is_stored ? path_name(baseline->run.folder) : path_absolute(arena, word);
    const char *json = live->request->reports.files[REPORT_JSON];
    if (!is_stored && json && path_is_same(json, word)) {
        driver->warn("--json replaces the baseline, so what breaks now will be a known failure in "
                     "the next run, even a retry of this one");
    }
    test_list all = execution->tests->catalog.tests;
    const size_t *matches = compare_match(arena, test_ids(arena, all), baseline->run.tests);
    for (size_t i = 0; i < tests.count; i++) {
        size_t match = matches[tests.items[i]->index];
        execution->work.pasts[i].baseline =
            match == COMPARE_UNMATCHED ? NULL : baseline->tests.items[match]->result;
    }
    run->missing = select_ids(arena, &live->request->filter,
                              compare_unmatched(arena, matches, all.count, baseline->run.tests));
    if (all.count && baseline->run.tests.count && run->missing.count == baseline->run.tests.count) {
        driver_warn(driver,
                    "no test is in the baseline, whose ids are like %s; ids start at "
                    "the PATH, so give the same one, and choose with -R",
                    baseline->run.tests.items[0]);
    }
    return true;
}

bool live_run_plan(struct live_run *live, struct execution *execution, struct error *err) {
    describe_tests(live, execution);
    execution->work.hide_secrets =
        live->stream.run.request.withheld.count ? cdash_hide_secrets : NULL;
    /* The machines come last, since an allocation may take hours. */
    bool ok = (!live->request->baseline || load_baseline(live, execution, err)) &&
              live_run_check_commit(live, "--resume", &live->earlier.run, err) &&
              execution_prepare(execution, err);
    live->stream.run.jobs = execution->policy.jobs;
    return ok;
}

/* A run that goes on from an earlier part also has what that part saw. The driver's own list stays
 * apart, since only a setting that is new to it is warned of. */
static bool update_ignored(void *state, const struct event *event, struct error *err) {
    struct live_run *live = state;
    struct driver *driver = live->driver;
    ignored_list *ignored = &live->stream.run.ignored;
    (void)err;
    if (event->kind == EVENT_RUN_STARTED) {
        *ignored = (ignored_list){0};
        ignored_extend(&driver->arena, ignored, live->earlier.run.ignored);
        ignored_extend(&driver->arena, ignored, driver->continued.run.ignored);
    }
    if (event->kind == EVENT_RUN_STARTED || event->kind == EVENT_PLANNED ||
        event->kind == EVENT_STAGE || event->kind == EVENT_RUN_FINISHED) {
        ignored_extend(&driver->arena, ignored, driver->ignored);
    }
    return true;
}

bool live_run_begin(struct live_run *live, struct error *err) {
    struct driver *driver = live->driver;
    struct run *run = &live->stream.run;
    stream_listen(&live->stream, (struct listener){update_ignored, live});
    stream_listen(&live->stream, log_listener(&live->log));
    reports_listen(&live->reports, &live->stream);
    if (live->resumes) {
        live->earlier.run.dirty |= run->dirty;
        live->earlier.run.request = run->request;
        return log_resume(&live->log, run, live->earlier.run.seconds, err);
    }
    standing_failures_note(driver, live->request, run);
    return store_create_run(&driver->arena, driver->store, run, err) &&
           log_create(&live->log, &driver->arena, run->folder, err);
}

/** What the engine does after the last test, it must do for the earlier part too. */
static void recall_unfinished(struct live_run *live, struct execution *execution) {
    struct arena *arena = &live->driver->arena;
    const struct recording *earlier = &live->earlier;
    struct work *work = &execution->work;
    for (size_t i = 0; i < earlier->events.count; i++) {
        const struct result *result = earlier->events.items[i].result;
        if (result && result->leftovers.count && instruments_have_checker(&work->instruments)) {
            late_findings_recall(&work->late, &live->stream, earlier->run.folder, result);
        }
    }
    test_list all = execution->tests->catalog.tests;
    for (size_t i = 0, position = 0; i < all.count; i++) {
        if (recording_find(earlier, all.items[i]->id, &position)) {
            LIST_PUSH(arena, &work->whole_run, all.items[i]);
        }
    }
}

void live_run_start(struct live_run *live, struct execution *execution) {
    struct recording *earlier = &live->earlier;
    if (!live->resumes) {
        stream_emit(&live->stream, (struct event){.kind = EVENT_RUN_STARTED});
        return;
    }
    size_t count = execution ? execution->tests->graph.tests.count : 0;
    recording_resume(earlier, live->stream.run.tests);
    for (size_t i = 0; i < count; i++) {
        struct test_past *past = &execution->work.pasts[i];
        const struct result *baseline = past->baseline;
        *past = earlier->tests.items[execution->work.places[i]]->past;
        past->baseline = baseline;
    }
    if (execution) {
        recall_unfinished(live, execution);
    }
    live->log.muted = true;
    recording_replay(earlier, &live->stream);
    live->log.muted = false;
    live->stream.run.host = store_host(&live->driver->arena);
    if (count) {
        stream_say(&live->stream, EVENT_NOTE,
                   "resuming the run %s, with %zu of its %zu tests to go", earlier->run.id, count,
                   earlier->tests.count);
    }
}

void live_run_finish(struct live_run *live) {
    struct driver *driver = live->driver;
    struct run *run = &live->stream.run;
    /* A run that goes on from an earlier part has what that part saw. */
    dashboard_settings_complete(&driver->arena, &driver->dashboard, &live->earlier.run.dashboard);
    run->dashboard = driver->dashboard;
    stream_emit(&live->stream, (struct event){.kind = EVENT_RUN_FINISHED});
    driver_conclude(live->driver, &live->stream);
}

void live_run_close(struct live_run *live) {
    struct error err;
    reports_close(&live->reports);
    if (!log_finish(&live->log, &err)) {
        driver_fail(live->driver, err.message);
    }
    log_close(&live->log);
    stream_destroy(&live->stream);
    recording_destroy(&live->baseline);
    recording_destroy(&live->earlier);
}
