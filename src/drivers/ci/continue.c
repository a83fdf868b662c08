/* `tare ci --continue`: going on with a stored run. */
#include "base/text.h"
#include "cli/command.h"
#include "drivers/ci/job.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/load.h"
#include "store/store.h"

/** For --resume: the newest run of `tare ci`, if it was cut short. */
static bool find_unfinished(struct session *session, const char **folder, struct error *err) {
    string_list folders = {0};
    struct run run = {0};
    bool ok = store_list_runs(&session->arena, session->store, &folders, err);
    for (size_t i = 0; ok && i < folders.count && !run.build; i++) {
        ok = load_log_outline(&session->arena, folders.items[i], &run, err);
    }
    *folder = run.build && !run_is_complete(&run) ? run.folder : NULL;
    if (ok && !*folder) {
        command_warn("the last run of `tare ci` is complete, or there is none; starting anew");
    }
    return ok;
}

static bool check_same(const char *what, const char *typed, const char *stored, struct error *err) {
    return !typed || path_is_same(typed, stored) ||
           FAIL(err, "the run's %s is %s, not %s", what, stored, typed);
}

static bool check_kept(const char *flag, const char *typed, bool is_same, struct error *err) {
    return !typed || is_same ||
           FAIL(err,
                "%s %s: a run keeps its site, name and group; `tare submit %s` can send it under "
                "others",
                flag, typed, flag);
}

static bool check_identity(const struct build_settings *typed, const struct build *build,
                           struct error *err) {
    const char *site = typed->site;
    const char *name = typed->name;
    const char *group = typed->group;
    return check_kept("--site", site, site && build->site && strcmp(site, build->site) == 0, err) &&
           check_kept("--build-name", name, name && build->name && strcmp(name, build->name) == 0,
                      err) &&
           check_kept("--group", group,
                      group && build->stamp && text_ends_with(build->stamp, group), err);
}

/** The run's options for the build, then the typed ones. Their paths are given in full, so that it
 *  can be continued from anywhere. */
static bool adopt_options(struct ci_job *job, struct error *err) {
    struct arena *arena = &job->session.arena;
    const struct run *run = &job->continued.run;
    const struct arguments typed = job->settings.run.common.arguments;
    struct ci_settings stored;
    if (!run->build || !run->build->source || !run->build->folder || !run->cwd ||
        run->command.count < 2) {
        return FAIL(err, "%s is not a run of `tare ci`", run->id);
    }
    if (!ci_settings_parse(&stored, arena,
                           (string_list){run->command.items + 2, run->command.count - 2}, err)) {
        return false;
    }
    const struct arguments *old = &stored.run.common.arguments;
    const char *path =
        path_join(arena, run->cwd, old->operands.count ? old->operands.items[0] : ".");
    if (!check_same("source", typed.operands.count ? typed.operands.items[0] : NULL, path, err) ||
        !check_same("build folder", job->settings.run.build.folder, run->build->folder, err) ||
        !check_identity(&job->settings.run.build, run->build, err)) {
        return false;
    }
    string_list words = pipeline_words(arena, path_tidy(arena, path), NULL);
    option_table table = ci_settings_options(arena);
    const char *here = path_absolute(arena, ".");
    const string_list parts[] = {
        options_anchor(arena, table, old->suite, run->cwd),
        pipeline_words(arena, "--build-dir", run->build->folder, NULL),
        options_anchor(arena, table, old->how_to_run, run->cwd),
        typed.selection.count ? typed.selection
                              : options_anchor(arena, table, old->selection, run->cwd),
        options_anchor(arena, table, typed.suite, here),
        options_anchor(arena, table, typed.how_to_run, here),
        typed.other,
        pipeline_words(arena, "--", NULL),
        typed.project.count ? typed.project : old->project,
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        strings_extend(arena, &words, parts[i]);
    }
    job->typed_in = typed.project.count ? NULL : run->cwd;
    job->has_new_options =
        typed.suite.count || typed.project.count || job->settings.run.build.instruments.sanitizer;
    job->session.words = words;
    return ci_settings_parse(&job->settings, arena, words, err);
}

bool ci_continue_load(struct ci_job *job, struct error *err) {
    struct session *session = &job->session;
    const char *word = job->settings.continued;
    const char *flag = word ? "--continue" : "--resume";
    session->store = store_locate(&session->arena, job->settings.run.common.state_dir);
    if (!word && job->settings.run.resume && !find_unfinished(session, &word, err)) {
        return false;
    }
    job->continued.with_output = true;
    bool ok = !word ||
              (load_run(session->store, word, &job->continued, err) && adopt_options(job, err)) ||
              FAIL_AT(err, "%s", flag);
    job->settings.run.resume = false;
    return ok;
}

static bool keep_file(struct ci_job *job, const char **path, struct error *err) {
    if (!*path || !path_is_file(*path)) {
        return true;
    }
    const char *from = *path;
    *path = path_join(&job->session.arena, job->runner.stream.run.folder, path_name(from));
    return file_copy(from, *path, err);
}

/** Gives a new run the earlier one's stages before the tests, with their files. */
static bool copy_stages(struct ci_job *job, struct error *err) {
    stage_list *stages = &job->continued.run.stages;
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < stages->count; i++) {
        struct stage *stage = ARENA_NEW(&job->session.arena, struct stage, 1);
        *stage = *stages->items[i];
        if (stage->kind < STAGE_TEST) {
            stages->items[kept++] = stage;
            ok = keep_file(job, &stage->result.output_file, err);
            for (size_t j = 0; ok && j < stage->result.attachments.count; j++) {
                ok = keep_file(job, &stage->result.attachments.items[j].path, err);
            }
        }
    }
    stages->count = kept;
    return ok;
}

/* A log has one writer and one result for each test. So a shard, and a second round of tests, go
 * into a new run under the same stamp. */
bool ci_continue_begin(struct ci_job *job, struct error *err) {
    struct session *session = &job->session;
    const struct run *earlier = &job->continued.run;
    const bool *wanted = job->wanted;
    bool rebuilds = wanted[STAGE_CONFIGURE] || wanted[STAGE_BUILD];
    bool has_tests = earlier->tests.count > 0;
    bool resumes = has_tests && wanted[STAGE_TEST] && !rebuilds && earlier->counts[STATUS_NOT_RUN];
    job->extends =
        earlier->folder &&
        (resumes || (has_tests ? !rebuilds && !wanted[STAGE_TEST] : !session->settings.shard.text));
    if (earlier->build &&
        !runner_check_same_code("--continue", earlier, &job->runner.stream.run, err)) {
        return false;
    }
    if (!job->extends) {
        return (!has_tests || wanted[STAGE_TEST] || rebuilds ||
                FAIL(err,
                     "--continue: %s is a report, which cannot be extended; give the run itself",
                     earlier->id)) &&
               runner_begin(&job->runner, err) && copy_stages(job, err);
    }
    /* It is read again under the lock, since it may have grown meanwhile. */
    session->earlier.with_output = true;
    session->resumes = true;
    session->settings.baseline = resumes ? earlier->baseline : session->settings.baseline;
    return log_reopen(&session->log, &session->arena, earlier->folder, err) &&
           load_log(earlier->folder, &session->earlier, err) &&
           (session->earlier.tests.count == earlier->tests.count ||
            FAIL(err, "--continue: another `tare ci` has just continued the run %s",
                 earlier->id)) &&
           (!resumes || (session_choose(session, err) && runner_prepare(&job->runner, err))) &&
           runner_begin(&job->runner, err);
}

/* Nothing tells of the stage that a run was killed in, and it must not pass without it. */
static void mark_killed_stage(struct ci_job *job) {
    stage_list stages = job->continued.run.stages;
    enum stage_kind kind = stages_find(stages, STAGE_BUILD)       ? STAGE_TEST
                           : stages_find(stages, STAGE_CONFIGURE) ? STAGE_BUILD
                                                                  : STAGE_CONFIGURE;
    if (job->continued.run.incomplete && !job->wanted[kind] && !stages_find(stages, STAGE_TEST)) {
        struct stage *stage = pipeline_begin(&job->pipeline, kind, NULL);
        pipeline_settle(&job->pipeline, stage, STATUS_NOT_RUN, "the run was killed");
        pipeline_emit(&job->pipeline, stage);
    }
}

void ci_continue_replay(struct ci_job *job) {
    struct session *session = &job->session;
    runner_start(&job->runner);
    session->resumes = session->graph.tests.count > 0;
    stage_list stages = job->continued.run.stages;
    for (size_t i = 0; !job->extends && i < stages.count; i++) {
        pipeline_emit(&job->pipeline, stages.items[i]);
    }
    mark_killed_stage(job);
}
