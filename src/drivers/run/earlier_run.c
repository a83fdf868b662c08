#include "drivers/run/earlier_run.h"

#include "drivers/run/git.h"
#include "drivers/run/test_set.h"
#include "os/path_lookup.h"
#include "store/load.h"
#include "store/log.h"
#include "store/store.h"
#include "suites/ctest/settings.h"

bool earlier_run_is_named(const struct request *request) {
    return request->operands.count || request->suites.test_dirs.count || request->suites.tool;
}

/** Whether the run is of the suites, the shard and (to resume) the filters that were named. */
static bool could_be_meant(struct arena *arena, const struct request *request,
                           const struct run *run) {
    string_list selection = request->spelling.options[TOPIC_SELECTION];
    bool is_named = earlier_run_is_named(request);
    bool resumes = request->earlier.resume;
    bool is_plain_run = run->command.count >= 2 && strcmp(run->command.items[1], "run") == 0;
    return (is_plain_run || (is_named && !resumes)) &&
           (!is_named || strings_equal(test_set_suites(arena, request), run->suites)) &&
           (!request->shard.text || string_equal(request->shard.text, run->shard)) &&
           (!resumes || !selection.count || strings_equal(selection, run->selection));
}

static bool is_same_part(const struct request *request, const struct run *run) {
    return string_equal(request->shard.text, run->shard) &&
           strings_equal(request->spelling.options[TOPIC_SELECTION], run->selection);
}

/** Leaves `found->id` NULL if no run fits. To resume, the newest run that fits is taken if it is
 *  unfinished; if not, the newest that was asked for in just these words. */
static bool find_run(struct driver *driver, const struct request *request, struct run *found,
                     struct error *err) {
    struct arena *arena = &driver->arena;
    bool resumes = request->earlier.resume;
    bool resumes_by_name = resumes && earlier_run_is_named(request);
    string_list folders = {0};
    *found = (struct run){0};
    bool ok = store_list_runs(arena, driver->store, &folders, err);
    for (size_t i = 0; ok && i < folders.count; i++) {
        struct run run;
        ok = load_log_start(arena, folders.items[i], &run, err);
        /* To resume a suite by name is safe whatever that run was: at worst it starts anew. */
        if (!ok && resumes_by_name) {
            driver->warn(err->message);
            ok = true;
            continue;
        }
        if (!ok || !could_be_meant(arena, request, &run) ||
            (found->id && !is_same_part(request, &run)) ||
            (!resumes && log_is_live(path_join(arena, run.folder, LOG_FILE)))) {
            continue;
        }
        ok = load_log_outline(arena, folders.items[i], found, err);
        if (!resumes_by_name || !run_is_complete(found) || is_same_part(request, &run)) {
            break;
        }
    }
    return ok;
}

bool earlier_run_to_rerun(struct driver *driver, const struct request *request, struct run *run,
                          struct error *err) {
    return find_run(driver, request, run, err) &&
           (run->id || FAIL(err, "--rerun-failed: %s holds no run%s", driver->store,
                            earlier_run_is_named(request)
                                ? " of this suite"
                                : " of `tare run`; name the suite to use another kind"));
}

static bool is_of_other_commit(struct driver *driver, const struct request *request,
                               const struct run *run) {
    struct arena *arena = &driver->arena;
    const char *path = path_absolute(arena, test_set_operands(arena, request).items[0].path);
    const char *source = ctest_read_cache(arena, path, "CMAKE_HOME_DIRECTORY");
    struct run now = {0};
    git_describe(driver->pool, arena,
                 source                 ? source
                 : path_is_folder(path) ? path
                                        : path_folder(arena, path),
                 &now);
    return run->commit && now.commit && strcmp(run->commit, now.commit) != 0;
}

bool earlier_run_to_resume(struct driver *driver, const struct request *request, struct run *run,
                           struct error *err) {
    bool is_named = earlier_run_is_named(request);
    if (!find_run(driver, request, run, err)) {
        return false;
    }
    /* A job that always says --resume must not be held up by what an earlier commit left. */
    if (run->id && !run_is_complete(run) && is_named && is_of_other_commit(driver, request, run)) {
        *run = (struct run){0};
    }
    if (!run->id) {
        driver->warn("there is no run to resume; starting anew");
    } else if (run_is_complete(run)) {
        /* To show its verdict again would be a green run of tests that were never started. */
        driver_warn(driver,
                    "there is nothing to resume, since the run %s is complete; starting anew",
                    run->id);
    } else if (is_named && !is_same_part(request, run)) {
        driver_warn(driver, "the run %s, which is resumed, is of only a part of this suite: %s%s%s",
                    run->id, strings_join(&driver->arena, run->selection, " "),
                    run->shard ? " --shard " : "", run->shard ? run->shard : "");
    }
    return true;
}

/** For --resume: the newest run of `tare ci`, if it was cut short. */
static bool find_unfinished_build(struct driver *driver, const char **folder, struct error *err) {
    string_list folders = {0};
    struct run run = {0};
    bool ok = store_list_runs(&driver->arena, driver->store, &folders, err);
    for (size_t i = 0; ok && i < folders.count && !run.build.folder; i++) {
        ok = load_log_outline(&driver->arena, folders.items[i], &run, err);
    }
    *folder = run.build.folder && !run_is_complete(&run) ? run.folder : NULL;
    if (ok && !*folder) {
        driver->warn("the last run of `tare ci` is complete, or there is none; starting anew");
    }
    return ok;
}

bool earlier_run_to_continue(struct driver *driver, const struct request *request,
                             struct error *err) {
    const char *word = request->earlier.continued;
    driver->continued.with_output = true;
    return (word || find_unfinished_build(driver, &word, err)) &&
           (!word || load_run(driver->store, word, &driver->continued, err) ||
            FAIL_AT(err, "%s", request->earlier.continued ? "--continue" : "--resume"));
}
