#include "drivers/run/earlier_run.h"

#include "base/text.h"
#include "drivers/run/git.h"
#include "drivers/run/test_set.h"
#include "model/fields.h"
#include "os/path_lookup.h"
#include "store/load.h"

#include "store/store.h"
#include "suites/ctest/settings.h"

bool earlier_run_is_named(const struct request *request) {
    return request->operands.count || request->suites.test_dirs.count || request->suites.tool;
}

bool earlier_run_wants_build(const struct request *request) {
    return string_equal(request->spelling.command, "ci");
}

static bool is_of(const struct run *run, const char *command) {
    return run->command.count >= 2 && strcmp(run->command.items[1], command) == 0;
}

bool earlier_run_is_of_command(const struct request *request, const struct run *run) {
    return is_of(run, earlier_run_wants_build(request) ? "ci" : "run");
}

bool earlier_run_has_request(const struct run *run) {
    return run->cwd && (is_of(run, "run") || is_of(run, "ci"));
}

/* A command line does not say which of its words have lost a secret, or bytes that are not UTF-8.
 */
struct stored_request earlier_run_request(struct arena *arena, const struct run *run) {
    if (run->request.cwd || run->command.count < 2) {
        return run->request;
    }
    struct stored_request request = {.cwd = run->cwd,
                                     .words = {run->command.items + 2, run->command.count - 2}};
    for (size_t i = 0; i < request.words.count; i++) {
        const char *word = request.words.items[i];
        bool is_doubtful = text_has_any(slice_of(word), STRINGS("://", "\uFFFD"));
        STRINGS_ADD(arena, &request.withheld, is_doubtful ? word : NULL);
    }
    return request;
}

bool earlier_run_is_from_here(struct arena *arena, const struct run *run) {
    const char *cwd = earlier_run_request(arena, run).cwd;
    const char *here = path_absolute(arena, ".");
    return cwd &&
           (path_is_same(cwd, here) || strcmp(cwd, text_repair(arena, slice_of(here)).data) == 0);
}

const char *earlier_run_baseline(struct arena *arena, const struct run *run) {
    const char *word = run->baseline ? run->baseline : run->request.baseline;
    bool is_stored = word && run->folder && store_looks_like_id(word);
    return is_stored ? path_join(arena, path_folder(arena, run->folder), word) : word;
}

struct run earlier_run_copy(struct arena *arena, const struct run *run) {
    struct run copy = {.folder = arena_string(arena, run->folder),
                       .incomplete = !run_is_complete(run)};
    fields_copy(arena, run_start_fields, run, &copy);
    return copy;
}

bool earlier_run_read(struct arena *arena, const char *folder, struct run *run, struct error *err) {
    struct recording recording = {0};
    bool ok = load_log(folder, &recording, err);
    *run = ok ? earlier_run_copy(arena, &recording.run) : (struct run){0};
    recording_destroy(&recording);
    return ok;
}

/** Whether the run is of the command, the suites and the build folder that were named. */
static bool is_of_same_suites(struct arena *arena, const struct request *request,
                              const struct run *run) {
    const char *folder = request->build.folder;
    if (!earlier_run_is_of_command(request, run) ||
        run->debugged != (request->policy.debugger.count > 0)) {
        return false;
    }
    if (!run->build.folder) {
        return !earlier_run_is_named(request) ||
               strings_equal(test_set_suites(arena, request), run->suites);
    }
    const char *source = request->operands.count ? request->operands.items[0] : NULL;
    source =
        source && path_is_file(source) ? path_folder(arena, path_absolute(arena, source)) : source;
    return (!source || (run->build.source && path_is_same(source, run->build.source))) &&
           (!folder || path_is_same(folder, run->build.folder));
}

/** Whether it has the shard and the filters that were named. */
static bool could_be_meant(const struct request *request, const struct run *run) {
    string_list selection = request->spelling.options[TOPIC_SELECTION];
    return (!request->shard.text || string_equal(request->shard.text, run->shard)) &&
           (!selection.count || strings_equal(selection, run->selection));
}

static bool is_same_part(const struct request *request, const struct run *run) {
    return string_equal(request->shard.text, run->shard) &&
           strings_equal(request->spelling.options[TOPIC_SELECTION], run->selection);
}

/** Leaves `found->id` NULL if no run fits. The newest run that fits is taken if it is unfinished;
 *  if not, the newest that was asked for in just these words. */
static bool find_run(struct driver *driver, const struct request *request, struct run *found,
                     struct error *err) {
    struct arena *arena = &driver->arena;
    bool is_named = earlier_run_is_named(request);
    string_list folders = {0};
    *found = (struct run){0};
    bool ok = store_list_runs(arena, driver->store, &folders, err);
    for (size_t i = 0; ok && i < folders.count; i++) {
        struct run run;
        ok = load_log_start(arena, folders.items[i], &run, err);
        bool fits = ok && is_of_same_suites(arena, request, &run);
        /* The first line of a build may not know its shard and its filters. */
        if (fits && run.build.folder) {
            ok = fits = earlier_run_read(arena, folders.items[i], &run, err);
        }
        /* To resume a suite by name is safe whatever that run was: at worst it starts anew. */
        if (!ok && is_named) {
            driver->warn(err->message);
            ok = true;
        }
        if (!fits || !could_be_meant(request, &run) ||
            (found->id && !is_same_part(request, &run))) {
            continue;
        }
        ok = earlier_run_read(arena, folders.items[i], found, err);
        if (!is_named || !run_is_complete(found) || is_same_part(request, &run)) {
            break;
        }
    }
    return ok;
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

bool earlier_run_to_continue(struct driver *driver, const char *word, struct error *err) {
    driver->continued.with_output = true;
    return load_run(driver->store, word, &driver->continued, err);
}
