#include "drivers/run/earlier_run.h"

#include "cli/command.h"
#include "drivers/run/git.h"
#include "os/path_lookup.h"
#include "store/load.h"
#include "store/store.h"
#include "suites/ctest/settings.h"

static bool same_words(struct arena *arena, string_list one, string_list other) {
    return one.count == other.count &&
           strcmp(strings_join(arena, one, "\n"), strings_join(arena, other, "\n")) == 0;
}

static bool same_text(const char *one, const char *other) {
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static bool names_suite(const struct settings *settings) {
    return settings->common.arguments.operands.count || settings->test_dirs.count ||
           settings->reader.tool;
}

/** Whether the run is of the suites, the shard and (to resume) the filters that the user has named.
 */
static bool could_be_meant(struct session *session, const struct run *run) {
    struct arena *arena = &session->arena;
    const struct settings *settings = &session->settings;
    string_list selection = settings->common.arguments.selection;
    bool is_plain_run = run->command.count >= 2 && strcmp(run->command.items[1], "run") == 0;
    return (is_plain_run || (names_suite(settings) && !settings->resume)) &&
           (!names_suite(settings) ||
            same_words(arena, settings_suites(settings, arena), run->suites)) &&
           (!settings->shard.text || same_text(settings->shard.text, run->shard)) &&
           (!settings->resume || !selection.count || same_words(arena, selection, run->selection));
}

static bool is_same_request(struct session *session, const struct run *run) {
    const struct settings *settings = &session->settings;
    return same_text(settings->shard.text, run->shard) &&
           same_words(&session->arena, settings->common.arguments.selection, run->selection);
}

/** Leaves `found->id` NULL if no run fits. To resume, the newest run that fits is taken if it is
 *  unfinished; if not, the newest that was asked for in just these words. */
static bool find_run(struct session *session, struct run *found, struct error *err) {
    const struct settings *settings = &session->settings;
    string_list folders = {0};
    *found = (struct run){0};
    bool ok = store_list_runs(&session->arena, session->store, &folders, err);
    for (size_t i = 0; ok && i < folders.count; i++) {
        struct run run;
        ok = load_log_start(&session->arena, folders.items[i], &run, err);
        /* To resume a suite by name is safe whatever that run was: at worst it starts anew. */
        if (!ok && settings->resume && names_suite(settings)) {
            command_warn(err->message);
            ok = true;
            continue;
        }
        if (!ok || !could_be_meant(session, &run) ||
            (found->id && !is_same_request(session, &run)) ||
            (!settings->resume && log_is_live(path_join(&session->arena, run.folder, LOG_FILE)))) {
            continue;
        }
        ok = load_log_outline(&session->arena, folders.items[i], found, err);
        if (!settings->resume || !run_is_complete(found) || !names_suite(settings) ||
            is_same_request(session, &run)) {
            break;
        }
    }
    return ok;
}

/** Parses the command line that the run had. Its paths are only good in the folder that it had. */
static bool parse_stored(struct session *session, const struct run *run, string_list *words,
                         struct settings *stored, struct error *err) {
    if (!run->cwd || !path_is_same(run->cwd, ".")) {
        return FAIL(err, "the run %s was started in %s; go there first", run->id,
                    run->cwd ? run->cwd : "another folder");
    }
    strings_extend(&session->arena, words,
                   (string_list){run->command.items + 2, run->command.count - 2});
    return settings_parse(stored, &session->arena, *words, err) ||
           FAIL_AT(err, "the command line of the run %s", run->id);
}

static string_list before_dashes(string_list words, const struct arguments *arguments) {
    return (string_list){words.items,
                         words.count - arguments->project.count - arguments->has_dashes};
}

/** `words` must have no "--"; the project's words follow them. */
static bool adopt_words(struct session *session, string_list words, string_list project,
                        struct error *err) {
    if (project.count || session->settings.common.arguments.has_dashes) {
        LIST_PUSH(&session->arena, &words, "--");
        strings_extend(&session->arena, &words, project);
    }
    session->words = words;
    return settings_parse(&session->settings, &session->arena, words, err);
}

/* Without the options that it had, a project would declare other tests than those that failed. */
static void restore_project_words(struct session *session, const struct run *run) {
    struct arguments *typed = &session->settings.common.arguments;
    string_list rest = run->command;
    while (rest.count && strcmp(rest.items[0], "--") != 0) {
        rest = (string_list){rest.items + 1, rest.count - 1};
    }
    if (typed->has_dashes || session->settings.reader.tool || !rest.count) {
        return;
    }
    string_list words = {0};
    strings_extend(&session->arena, &words, session->words);
    strings_extend(&session->arena, &words, rest);
    session->words = words;
    typed->has_dashes = true;
    strings_extend(&session->arena, &typed->project, (string_list){rest.items + 1, rest.count - 1});
}

static bool load_for_rerun(struct session *session, struct error *err) {
    struct run run;
    if (!find_run(session, &run, err) ||
        !(run.id || FAIL(err, "--rerun-failed: %s holds no run%s", session->store,
                         names_suite(&session->settings)
                             ? " of this suite"
                             : " of `tare run`; name the suite to use another kind"))) {
        return false;
    }
    if (!names_suite(&session->settings)) {
        struct settings stored;
        string_list old_words = {0};
        string_list words = {0};
        if (!parse_stored(session, &run, &old_words, &stored, err)) {
            return false;
        }
        strings_extend(&session->arena, &words, stored.common.arguments.operands);
        strings_extend(&session->arena, &words, stored.common.arguments.suite);
        strings_extend(&session->arena, &words, stored.common.arguments.how_to_run);
        const struct arguments *typed = &session->settings.common.arguments;
        strings_extend(&session->arena, &words, before_dashes(session->words, typed));
        if (!adopt_words(session, words,
                         typed->has_dashes ? typed->project : stored.common.arguments.project,
                         err)) {
            return false;
        }
    }
    restore_project_words(session, &run);
    /* The run's tests are one shard already. */
    session->settings.shard = (struct shard){0};
    return load_log(run.folder, &session->earlier, err);
}

static bool check_same_tool(struct session *session, const struct reader_options *stored,
                            const char *id, struct error *err) {
    const struct reader_options *typed = &session->settings.reader;
    bool same = (!typed->tool || (stored->tool && path_is_same(typed->tool, stored->tool))) &&
                (!typed->tool_arguments.count ||
                 same_words(&session->arena, typed->tool_arguments, stored->tool_arguments)) &&
                (!typed->match || same_text(typed->match, stored->match)) &&
                (!typed->configuration || same_text(typed->configuration, stored->configuration));
    return same ||
           FAIL(
               err,
               "--resume: the run %s had another --tool, --tool-arg, --match or -C; leave them out "
               "to resume it, or --resume to start anew",
               id);
}

static bool check_same_project(struct session *session, const struct settings *stored,
                               const char *id, struct error *err) {
    const struct settings *typed = &session->settings;
    const char *folder = typed->build.folder;
    bool same = (!folder || (stored->build.folder && path_is_same(folder, stored->build.folder))) &&
                (!typed->common.arguments.project.count ||
                 same_words(&session->arena, typed->common.arguments.project,
                            stored->common.arguments.project));
    return same || FAIL(err,
                        "--resume: the run %s had another --build-dir, or other words after --; "
                        "leave them out to resume it, or --resume to start anew",
                        id);
}

/* The results so far were judged without them, and the log's first line would not have them. */
static bool check_same_judgement(const struct settings *typed, const struct settings *stored,
                                 const struct run *run, struct error *err) {
    bool same = (!typed->baseline || same_text(typed->baseline, stored->baseline) ||
                 same_text(typed->baseline, run->baseline)) &&
                (!typed->common.fail_on_missing || stored->common.fail_on_missing) &&
                (!typed->name || same_text(typed->name, stored->name));
    return same || FAIL(err,
                        "--resume: the run %s had another --baseline, --fail-on-missing or --name; "
                        "leave them out to resume it, or --resume to start anew",
                        run->id);
}

/** Goes on with the run's own command line, and then the typed options that do not choose tests. */
static bool adopt_stored(struct session *session, const struct run *run, struct error *err) {
    struct settings stored;
    string_list old_words = {0};
    if (!parse_stored(session, run, &old_words, &stored, err) ||
        !check_same_tool(session, &stored.reader, run->id, err) ||
        (!run_is_complete(run) && !check_same_judgement(&session->settings, &stored, run, err)) ||
        !check_same_project(session, &stored, run->id, err)) {
        return false;
    }
    string_list words = {0};
    strings_extend(&session->arena, &words, before_dashes(old_words, &stored.common.arguments));
    strings_extend(&session->arena, &words, session->settings.common.arguments.how_to_run);
    strings_extend(&session->arena, &words, session->settings.common.arguments.other);
    return adopt_words(session, words, stored.common.arguments.project, err);
}

/* To show a finished run's verdict again would be a green run of tests that were never started. */
static bool start_anew(struct session *session, const struct run *run, struct error *err) {
    command_warn(
        run->id ? arena_format(
                      &session->arena,
                      "there is nothing to resume, since the run %s is complete; starting anew",
                      run->id)
                : "there is no run to resume; starting anew");
    const char *typed_name = session->settings.name;
    if (run->id && !names_suite(&session->settings) && !adopt_stored(session, run, err)) {
        return false;
    }
    /* With the old run's name, this one would silently become the baseline of later ones. */
    session->settings.name = typed_name;
    session->settings.resume = false;
    return !session->settings.rerun_failed || load_for_rerun(session, err);
}

static bool is_of_other_commit(struct session *session, const struct run *run) {
    struct arena *arena = &session->arena;
    const char *path =
        path_absolute(arena, settings_operands(&session->settings, arena).items[0].path);
    const char *source =
        ctest_read_setting(arena, path, "CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=");
    struct run now = {0};
    git_describe(session->pool, arena,
                 source                 ? source
                 : path_is_folder(path) ? path
                                        : path_folder(arena, path),
                 &now);
    return run->commit && now.commit && strcmp(run->commit, now.commit) != 0;
}

static bool load_for_resume(struct session *session, struct error *err) {
    struct run run;
    if (!find_run(session, &run, err)) {
        return false;
    }
    /* A job that always says --resume must not be held up by what an earlier commit left. */
    if (run.id && !run_is_complete(&run) && names_suite(&session->settings) &&
        is_of_other_commit(session, &run)) {
        run = (struct run){0};
    }
    if (!run.id || run_is_complete(&run)) {
        return start_anew(session, &run, err);
    }
    if (names_suite(&session->settings) && !is_same_request(session, &run)) {
        command_warn(
            arena_format(&session->arena,
                         "the run %s, which is resumed, is of only a part of this suite: %s%s%s",
                         run.id, strings_join(&session->arena, run.selection, " "),
                         run.shard ? " --shard " : "", run.shard ? run.shard : ""));
    }
    session->earlier.with_output = !session->is_listing;
    if ((!session->is_listing && !log_reopen(&session->log, &session->arena, run.folder, err)) ||
        !load_log(run.folder, &session->earlier, err) || !adopt_stored(session, &run, err)) {
        return false;
    }
    struct settings *settings = &session->settings;
    session->resumes = true;
    settings->baseline = run.baseline;
    settings->shuffle = (struct shuffle){run.shuffled, run.seed};
    return true;
}

bool earlier_run_load(struct session *session, struct error *err) {
    struct settings *settings = &session->settings;
    bool ok = settings->resume ? load_for_resume(session, err)
                               : !settings->rerun_failed || load_for_rerun(session, err);
    /* A file that was a test by being listed is still one. */
    bool had_list = strings_contain(session->earlier.run.selection, "--rerun-failed");
    for (size_t i = 0; i < session->earlier.run.selection.count; i++) {
        had_list = had_list || strstr(session->earlier.run.selection.items[i], "-from-file");
    }
    if (had_list) {
        strings_extend(&session->arena, &settings->reader.named_files, session->earlier.run.tests);
    }
    return ok;
}
